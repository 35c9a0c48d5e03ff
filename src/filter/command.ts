import { parseShell, type SimpleCommand } from "../platform/shell-parse";

/** One of the commands whose output reaches the model. */
export interface Speaker {
  /** Its program, without folder and launcher, and its arguments: `vitest run`. */
  line: string;
  /** As it was written, without assignments and redirections: `npx vitest run`. */
  written: string;
  /** `content` is data that was asked for, `listing` names files or commits, and a `log` tells how some work went. */
  kind: "content" | "listing" | "log";
  /** A later command of its pipeline made something else of its output. */
  transformed: boolean;
}

const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`);

/** Say nothing, or a heading of a line or two. */
const QUIET =
  oneOf(String.raw`cd pushd popd source \. export set unset umask ulimit trap true false : test \[ sleep wait
  exit mkdir touch echo printf pwd date clear which read local`);
const SILENT_UNLESS_VERBOSE = oneOf("rm cp mv ln chmod chown kill");

const READER =
  oneOf(`cat bat tac nl head tail less more sed [gm]?awk cut tr sort uniq wc paste column fold rev comm join
  [ef]?grep zgrep rg ag ack jq yq xmllint diff cmp colordiff xxd od hexdump strings base64 zcat (md5|sha\\d+)sum file stat
  tree du df ps top free lsof ss netstat printenv env man nm objdump readelf ldd javap sqlite3 psql mysql redis-cli
  curl http dig gh aws gcloud az journalctl dmesg pydoc3? gofmt`);

const QUERY = new RegExp(
  `^(?:${[
    "git (?:diff|show|blame|annotate|grep|cat-file|branch|tag|remote|config|stash (?:list|show)|reflog|shortlog|rev-\\w+|ls-tree|ls-remote|range-diff|format-patch|for-each-ref|show-ref|diff-\\w+|worktree list)",
    "git status.* -(?:-short|[bu]*[sv]\\w*)",
    "git log.* (?:-[pucL]\\S*|--(?:patch\\S*|cc|graph|numstat|raw|word-diff\\S*|format\\S*|pretty\\S*))",
    "(?:npm|pnpm|yarn|bun(?: pm)?|pip3?|uv(?: pip)?|poetry|conda|gem|bundle|cargo|go(?: mod)?|brew|apt|apt-cache|dotnet|composer|helm|terraform) (?:ls|list|view|info|show|why|outdated|audit|freeze|tree|metadata|expand|search|doc|env|graph|config|template|output|plan|help)",
    "(?:docker|podman)(?: compose| container| image)? (?:ps|ls|images|inspect|config|history)",
    "kubectl.* (?:get|describe|explain|diff|top)",
    "(?:mvn|gradle)w?.* (?:dependency:tree|dependency:list|help:\\S+|dependencies|tasks)",
    "(?:tar (?:-?[a-z]*t[a-z]*|--list)|unzip -[lp]|g?make.* -n|(?:gcc|g\\+\\+|cc|clang).* -E)",
  ].join("|")})(?: |$)`,
);

const MACHINE_FORMAT =
  / (?:--?json\S*|--(?:porcelain\S*|xml|csv|null|help|version|diff|list|list-?[tT]ests|collect-only|dry-run|showConfig|print-config)|-print0|-printf|(?:-[of]|--[\w.-]*(?:format|output|reporter|formatter))[= ]?(?:json|ndjson|xml|yaml|csv|tsv|sarif|junit|checkstyle)[\w-]*)(?: |$)|^git .* -z(?: |$)/;

const LISTING = /^(?:(?:find|fd|fdfind|ls|git ls-files|git log)(?: |$)|rg.* --files(?: |$))/;

/** What starts another program, with those of its flags that take a value. */
const LAUNCHERS: [words: RegExp, valued?: RegExp][] = [
  [/^(?:env|time|nice|nohup|sudo|command|exec|stdbuf|xvfb-run|cross-env)(?= )/, /^-[unC]$/],
  [/^timeout(?= )/, /^-[sk]$/],
  [/^(?:npx|bunx|pnpx|uvx|(?:npm|pnpm|yarn|bun) (?:exec|dlx|x))(?= )/, /^(?:-p|--package|--from|--with)$/],
  [
    /^(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pipx|conda) run|bundle exec|go tool)(?= )/,
    /^(?:-[np]|--(?:with|python|project|directory|group|extra|package|env-file))$/,
  ],
  [/^(?:python[\d.]*|py|coverage run)(?: -[uBI])* -m(?= )/],
];

function unwrap(words: string[]): string[] {
  const program = words[0]!.replace(/^.*[/\\]|\.(?:exe|cmd|bat)$|@[\w.^~-]+$/g, "");
  const line = [program, ...words.slice(1, 6)].join(" ");
  for (const [launcher, valued] of LAUNCHERS) {
    let at = launcher.exec(line)?.[0].split(" ").length;
    if (!at) continue;
    while (/^(?:-|\w+=|[\d.]+[smh]?$)/.test(words[at] ?? "")) at += valued?.test(words[at]!) ? 2 : 1;
    if (at < words.length) return unwrap(words.slice(at));
  }
  // Options that stand before the subcommand.
  let at = 1;
  if (program === "git") while (words[at]?.startsWith("-") && words[at + 1]) at += /^-[Cc]$/.test(words[at]!) ? 2 : 1;
  if (program === "cargo" && words[1]?.startsWith("+")) at++;
  return [program, ...words.slice(at)];
}

function kindOf(program: string, line: string): Speaker["kind"] {
  if (MACHINE_FORMAT.test(line) || QUERY.test(line) || /^find .* -(?:exec|execdir|ls) ?/.test(line)) return "content";
  if (/^curl.* (?:-\w*[oO]|--output)(?: |$)/.test(line)) return "log";
  return LISTING.test(line) ? "listing" : READER.test(program) ? "content" : "log";
}

/** Whether a command hands on the lines that are piped into it. */
const handsOn = ([program, ...args]: string[], kind: Speaker["kind"]): boolean =>
  program === "tee" ||
  (/^(?:head|tail|cat)$/.test(program!) && args.every((arg) => /^[-+\d]/.test(arg))) ||
  (kind === "listing" && /^(?:sort|uniq|grep)$/.test(program!));

function speakersOfPipeline(commands: SimpleCommand[], depth: number): Speaker[] {
  const written = commands.map((command) => command.words.map((word) => word.value));
  const [first, ...later] = written.map(unwrap) as [string[], ...string[][]];
  const [program, line] = [first[0]!, first.join(" ").slice(0, 2000)];
  let kind = kindOf(program, line);
  const last = later.findLast((words) => !handsOn(words, kind));
  const writesFile = commands.at(-1)!.writes.some(({ value }) => !value.startsWith("/dev/"));
  if (!last) {
    if (QUIET.test(program) || (SILENT_UNLESS_VERBOSE.test(program) && !/ -\w*v/.test(line))) return [];
    if (/^(?:ba|z|da)?sh$/.test(program) && /^-\w*c$/.test(first[1] ?? "") && depth < 3)
      return speakersOf(first[2] ?? "", depth + 1);
  } else kind = READER.test(last[0]!) || last[0] === "xargs" || kind !== "log" ? "content" : "log";
  if (kind === "content" && writesFile && commands.length === 1 && program === "cat") return [];
  if (/^sed -i/.test(line)) return [];
  return [{ line, written: written[0]!.join(" ").slice(0, 2000), kind, transformed: !!last }];
}

/** The commands of a script that can be expected to print more than a heading. */
export function speakersOf(script: string, depth = 0): Speaker[] {
  const speakers: Speaker[] = [];
  let pipeline: SimpleCommand[] = [];
  for (const command of parseShell(script).commands) {
    if (command.nested || !command.words.length) continue;
    pipeline.push(command);
    if (command.piped) continue;
    speakers.push(...speakersOfPipeline(pipeline, depth));
    pipeline = [];
  }
  return speakers;
}
