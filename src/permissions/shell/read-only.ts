import type { ShellWord } from "../../platform/shell-parse";

/** The arguments with which a program only reads. */
interface Reader {
  /** Options that make it write, or run something else. */
  never?: RegExp;
  /** A further test of its arguments. */
  only?(args: string[]): boolean;
  /** Its arguments are not paths, so they may be anything. */
  noPaths?: boolean;
  /** Its first operand is a pattern or a program, unless an option gives that. */
  patternFirst?: boolean;
  /** The operands that `only` must see as they will be, so that no glob may stand for them. */
  literal?: "first" | "all";
}

const operands = (args: string[]): string[] => args.filter((arg) => !arg.startsWith("-"));
const each = (names: string, reader: Reader) => names.split(" ").map((name) => [name, reader] as const);

const GIT_READS =
  /^(status|log|diff|show|blame|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|cat-file|merge-base|show-ref|for-each-ref|grep|check-ignore|diff-tree|name-rev|count-objects|version)$/;

/** Subcommands that read only with these arguments. */
const GIT_LISTS: Record<string, RegExp> = {
  branch:
    /^((-[arv]+|--(all|remotes|verbose|show-current|no-color|(no-)?merged|sort=\S+|format=\S+))( |$))*((--list|--contains)( [^-\s]\S*)*)?$/,
  tag: /^(--sort=\S+ ?)?((-l|--list)( [^-\s]\S*)*)?$/,
  remote: /^(-v|--verbose|get-url \w+)?$/,
  stash: /^(list|show)\b/,
  worktree: /^list\b/,
  reflog: /^(show\b|-|$)/,
  // Other keys can hold tokens.
  config: /^((--get|get|--global|--local) )*(user\.(name|email)|(core|init|pull|push|branch)\.[\w./-]+)$/,
};

function gitReads(args: string[]): boolean {
  const rest = [...args];
  while (rest[0] === "--no-pager" || rest[0] === "-C") rest.splice(0, rest[0] === "-C" ? 2 : 1);
  const [verb = "", ...tail] = rest;
  return GIT_READS.test(verb) || (Object.hasOwn(GIT_LISTS, verb) && GIT_LISTS[verb]!.test(tail.join(" ")));
}

/** Seds disagree on whether a slash in brackets ends the expression, so there may be none. */
const SED_REGEX = String.raw`([^/\\[\n]|\\.|\[(?!\^?\])[^\]/\\[\n]+\])*`;
const SED_ADDRESS = String.raw`(\d+|\$|/${SED_REGEX}/)`;
const SED_COMMAND = String.raw`(${SED_ADDRESS}(,(${SED_ADDRESS}|\+\d+))?)?([pqd=]|s/${SED_REGEX}/([^/\\\n]|\\.)*/[gipI\d]*)`;
const SED_SCRIPT = new RegExp(`^(${SED_COMMAND}(; ?|$))+$`);

/** Only printing and substituting: sed's language can also write files and run commands. */
const sedPrints = (args: string[]): boolean =>
  args.every((arg) => !arg.startsWith("-") || /^-[nEr]+$/.test(arg)) && SED_SCRIPT.test(operands(args)[0] ?? "");

/** Whatever could be one of awk's ways to run a command, or to open a file that its arguments do not name. */
const AWK_REACHES = /system|getline|ARG[VC]|SYMTAB|extension|[@|]|\\\n|print[^]*>/;

const awkPrints = (args: string[]): boolean =>
  args.every((arg) => !arg.startsWith("-") || /^-F./.test(arg)) &&
  !AWK_REACHES.test((operands(args)[0] ?? "").replaceAll("||", ""));

/** A second operand is a file to write. */
const hasOneOperand = (args: string[]): boolean =>
  args.filter((arg) => arg === "-" || !arg.startsWith("-")).length < 2 && !args.includes("--");

// Long options are matched by their shortest start, since GNU programs and git accept abbreviations.
const READERS = new Map<string, Reader>([
  ...each("echo true false : pwd whoami id uname nproc sleep seq basename dirname tr which type", { noPaths: true }),
  ["printf", { noPaths: true, never: /^-v/ }],
  ["date", { noPaths: true, only: (args) => args.every((arg) => /^(\+|-u$|-I|-R$)/.test(arg)) }],
  ["command", { noPaths: true, only: (args) => /^-[vV]$/.test(args[0] ?? "") }],
  ["exit", { noPaths: true }],
  ...each("test [", { never: /^-[vR]$/ }),
  ...each("cd ls cat head tail nl tac rev cut paste column comm cmp stat df realpath readlink od strings", {}),
  ...each("wc du", { never: /^--f/ }),
  ...each("md5sum sha1sum sha256sum sha512sum shasum", { never: /^(-\w*c|--c)/ }),
  ["diff", {}],
  ["file", { never: /^(-\w*[Cf]|--(co|f))/ }],
  ["tree", { never: /^-\w*[oR]/ }],
  ["sort", { never: /^(-\w*[oT]|--(o|co|te|f))/ }],
  ["uniq", { only: hasOneOperand, literal: "all" }],
  ["xxd", { only: (args) => args.length < 2, literal: "all" }],
  ["hexdump", {}],
  ["find", { never: /^-(delete|exec|ok|fprint|fls|files0)/ }],
  ...each("grep egrep fgrep", { patternFirst: true }),
  ["rg", { patternFirst: true, never: /^(--(pre|hostname-bin|search-zip)|-\w*z)/ }],
  ["jq", { patternFirst: true }],
  ["sed", { patternFirst: true, only: sedPrints, literal: "first" }],
  ["awk", { patternFirst: true, only: awkPrints, literal: "first" }],
  ["git", { never: /^(--(ou|op|ext-|textc|filters|exec|upload)|-\w*O)/, only: gitReads }],
]);

const ASKS_VERSION =
  /^((node|bun|deno|npm|pnpm|yarn|python3?|pip3?|cargo|rustc|java|ruby|gcc|clang|make|cmake|tsc|git) --version|(node|bun|npm|pnpm|yarn|ruby|tsc) -v|python3? -V|java -version|go version)$/;

/** If the command only reads, the indexes of the arguments that may name files. */
export function pathArgumentsOfReader(program: string, words: ShellWord[]): number[] | undefined {
  const args = words.map((word) => word.value);
  if (ASKS_VERSION.test([program, ...args].join(" "))) return [];
  const reader = READERS.get(program);
  if (!reader || args.some((arg) => reader.never?.test(arg)) || reader.only?.(args) === false) return undefined;
  if (reader.noPaths) return [];
  const first = args.findIndex((arg) => !arg.startsWith("-"));
  const isLiteral = (word?: ShellWord) => word?.kind === "literal";
  if (reader.literal && !(reader.literal === "all" ? words.every(isLiteral) : isLiteral(words[first])))
    return undefined;
  const patternByOption = args.some((arg) => /^(-\w*[ef]|--(reg|file|from))/.test(arg));
  // A glob in the pattern's place may become a pattern and files.
  const pattern = reader.patternFirst && !patternByOption && words[first]?.kind !== "glob" ? first : -1;
  const isText = (arg: string) => program === "git" && /^--(grep|author|format|pretty)=/.test(arg);
  return [...args.keys()].filter((index) => index !== pattern && !isText(args[index]!));
}

/** Whether a command that only reads tells of files without opening them. */
export const readsNamesOnly = ([program = "", verb]: string[]): boolean =>
  /^(ls|stat|test|\[)$/.test(program) || (program === "git" && /^(check-ignore|status)$/.test(verb ?? ""));

/** Whether it prints the content of the files below a folder, and whether that includes hidden ones. */
export function searchesFolders(program: string, args: string[]): { hidden: boolean } | undefined {
  if (program === "rg")
    return args.includes("--files")
      ? undefined
      : { hidden: args.some((arg) => /^(-\w*(uu|\.)|--hidden|-u$|--unr)/.test(arg)) };
  const recursive =
    /^(e?grep|fgrep|diff)$/.test(program) && args.some((arg) => /^(-\w*[rRd]|--(rec|der|dir))/.test(arg));
  return recursive || (program === "git" && args.some((arg) => /^--(no-ind|untr)/.test(arg)) && args.includes("grep"))
    ? { hidden: true }
    : undefined;
}
