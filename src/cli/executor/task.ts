import { statSync } from "node:fs";
import { resolve } from "node:path";
import { statOf } from "../../platform/files";
import { PandoError } from "../../protocol/errors";
import type { Call } from "./verbs";

const MOST_TASK_BYTES = 10_000_000;

/** A file that the caller names is looked for where the caller is, and then in the workspace. */
export function callersFile({ root }: Call, path: string): string {
  const found = [resolve(path), resolve(root, path)].find((each) => statOf(each)?.isDirectory() === false);
  if (found) return found;
  throw new PandoError("not_found", `There is no file ${path} in ${[...new Set([process.cwd(), root])].join(" or ")}.`);
}

export async function readTask(call: Call): Promise<string> {
  const { flags, args } = call;
  const file = flags["task-file"];
  const ways = [flags.task, file, args[0]].filter((way) => way !== undefined);
  if (ways.length !== 1 || (args.length && args[0] !== "-"))
    throw new PandoError("usage", 'Give the task in exactly one way: --task "…", --task-file FILE, or - for stdin.');
  if (flags.task !== undefined) return flags.task;
  if (file === undefined || file === "-") return (await import("../stdin")).readStdin(true);
  const path = callersFile(call, file);
  if (statSync(path).size > MOST_TASK_BYTES)
    throw new PandoError("usage", `${file} holds over ${MOST_TASK_BYTES / 1e6} MB. Name the data in the task instead.`);
  return Bun.file(path).text();
}
