import { isAbsolute, relative, resolve } from "node:path";
import { clip, plural } from "../../client/text";
import { isCredential, isDeniedRead, judgeRead } from "../../permissions/paths";
import { statOf } from "../../platform/files";
import { isInside, shortPath } from "../../platform/paths";
import { ripgrep } from "../../platform/ripgrep";
import { locate } from "../files/locate";
import { type ToolContext, type ToolResult, toolError } from "../tool";

const PAGE_FILES = 200;
const PAGE_LINES = 200;
/** Results are sorted so that pages fit together, and so must all be held. Beyond this the search stops. */
const MOST_RECORDS = 100_000;
const TIME_LIMIT_MS = 60_000;

interface Search {
  pattern: string;
  path?: string;
  offset?: number;
}

/** Runs ripgrep on a tool's `path`. Records start with a path relative to the project, or an absolute one. */
async function collect(
  args: string[],
  path: string | undefined,
  separator: "\n" | "\0",
  { session, signal }: ToolContext,
) {
  const { root, env } = session.project;
  const target = locate(session, path || ".");
  const stat = statOf(target);
  if (!stat?.isFile() && !stat?.isDirectory()) throw toolError(`${path} is not a file or folder.`);
  const records: string[] = [];
  const limit = AbortSignal.timeout(TIME_LIMIT_MS);
  const options = { cwd: root, separator, signal: AbortSignal.any([signal, limit]), env: { HOME: env.HOME } };
  const command = [...args, "--glob=!.git", "--null", "--", shortPath(root, target)];
  const run = await ripgrep(
    command,
    options,
    (record) => records.push(record.replace(/^\.[/\\]/, "")) < MOST_RECORDS,
  ).catch((error: unknown) => {
    throw limit.aborted ? toolError(`The search took over ${TIME_LIMIT_MS / 1000} s. Give a narrower path.`) : error;
  });
  if (!records.length && /regex|error parsing|not allowed/.test(run.errors))
    throw toolError(run.errors.replace(/^rg: /, ""));
  const remarks = [
    run.stopped ? `[The search stopped at ${MOST_RECORDS} results. Narrow it.]` : "",
    run.errors && `[Not all could be read: ${clip(run.errors, 300)}]`,
  ];
  return { target, records, remarks };
}

function paged(all: string[], offset = 0, size: number): { shown: string[]; remark: string } {
  const start = Math.max(0, Math.floor(offset));
  const rest = all.length - start - size;
  return {
    shown: all.slice(start, start + size),
    remark: rest > 0 ? `[${rest} more; narrow the search or continue with offset=${start + size}]` : "",
  };
}

const joined = (lines: string[], remarks: string[]): ToolResult => ({
  text: [...lines, ...remarks].filter(Boolean).join("\n"),
});

export async function findFiles({ pattern, path, offset }: Search, context: ToolContext): Promise<ToolResult> {
  const { root } = context.session.project;
  // Ripgrep's own --glob would bring back files that git ignores.
  const { target, records, remarks } = await collect(["--files"], path, "\0", context);
  const wanted = (isAbsolute(pattern) ? relative(target, pattern) : pattern).replace(/^\.\//, "");
  const glob = new Bun.Glob(wanted.includes("/") ? wanted : `**/${wanted}`);
  const prefix = target === root ? 0 : shortPath(root, target).length + 1;
  const files = records.filter(
    (file) => glob.match(file.slice(prefix)) || file.slice(prefix) === wanted || (prefix && glob.match(file)),
  );
  const { shown, remark } = paged(files.sort(), offset, PAGE_FILES);
  return joined(files.length ? shown : ["No files match."], [remark, ...remarks]);
}

export async function searchFiles(
  search: Search & { include?: string; context?: number; literal_text?: boolean; files_only?: boolean },
  context: ToolContext,
): Promise<ToolResult> {
  const { project, mode } = context.session;
  const args = [
    "--with-filename",
    "--line-number",
    "--no-heading",
    "--no-context-separator",
    "--max-columns=300",
    "--max-columns-preview",
    "--crlf",
  ];
  if (search.literal_text) args.push("--fixed-strings");
  if (search.include)
    args.push(
      search.include.includes("/") || search.include.startsWith("!")
        ? `--glob=${search.include}`
        : `--type-add=wanted:${search.include}`,
    );
  if (args.at(-1)!.startsWith("--type-add")) args.push("--type=wanted");
  args.push(search.files_only ? "--count" : `--context=${Math.min(Math.max(0, Math.floor(search.context ?? 0)), 50)}`);
  const { target, records, remarks } = await collect(
    [...args, `--regexp=${search.pattern}`],
    search.path,
    "\n",
    context,
  );

  const byFile = Map.groupBy(records, (record) => record.slice(0, Math.max(0, record.indexOf("\0"))));
  // The target itself was permitted. What lies in it and would need a question of its own is left out.
  const isGuarded = (file: string): boolean => {
    const path = resolve(project.root, file);
    if (path === target || !isInside(target, path)) return false;
    return (
      isDeniedRead(project, path) ||
      (isCredential(project, path) && judgeRead(project, mode, path).decision !== "allow")
    );
  };
  const files = [...byFile.keys()].sort();
  const open = files.filter((file) => !isGuarded(file));
  const { shown, remark } = paged(
    open.flatMap((file) => byFile.get(file)!),
    search.offset,
    PAGE_LINES,
  );
  let current: string | undefined;
  const lines = shown.map((record) => {
    const [file, text = ""] = record.replace(/\r$/, "").split("\0") as [string, string?];
    if (search.files_only) return `${file} (${text})`;
    return file === current ? text : `${(current = file)}\n${text}`;
  });
  // Saying which guarded files matched, or whether any did, would let their content be guessed.
  const none = `No matches.${mode === "max" ? "" : " Ignored and credential files were not searched."}`;
  return joined(open.length ? lines : [none], [
    remark && `${remark} (${plural(open.length, "file")} in all)`,
    ...remarks,
  ]);
}
