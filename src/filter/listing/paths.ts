/** Fewer paths than this read best as they are. */
export const FEWEST_PATHS = 30;
/** From this many on, numbered names are written as the shell's braces would have them. */
const MANY_PATHS = 200;
const FEWEST_IN_SERIES = 8;
const NUMBERED = /^([\w.-]*?)(\d+)((?:[A-Za-z._-][\w.-]*)?)$/;

export const quoteName = (name: string): string => (/[\s"{}]/.test(name) ? JSON.stringify(name) : name);

/** `0..90..10` for evenly spaced numbers, else all of them. */
function series(numbers: string[]): string {
  const sorted = numbers.toSorted((a, b) => Number(a) - Number(b));
  const [first, last] = [sorted[0]!, sorted.at(-1)!];
  const step = Number(sorted[1]) - Number(first);
  const width = /^0\d/.test(first) ? first.length : 0;
  const even = step > 0 && sorted.every((each, at) => each === String(Number(first) + at * step).padStart(width, "0"));
  return even ? `${first}..${last}${step > 1 ? `..${step}` : ""}` : sorted.join(",");
}

/** The names of one folder on one line. `total` is the size of the whole listing. */
export function joinNames(names: string[], total: number): string {
  if (total < MANY_PATHS) return names.map(quoteName).join(" ");
  const families = Map.groupBy(names, (name) => (name.length < 100 ? name.replace(NUMBERED, "$1/$3") : name));
  return [...families]
    .flatMap(([family, members]) =>
      members.length < FEWEST_IN_SERIES || family === members[0]
        ? members.map(quoteName)
        : family.replace("/", `{${series(members.map((name) => NUMBERED.exec(name)![2]!))}}`),
    )
    .join(" ");
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);

/** A line for each folder: `src/lib/: a.ts b.ts`. */
export const groupPaths = (paths: string[]): string[] =>
  [...Map.groupBy(paths, folderOf)].map(([folder, members]) => {
    if (members.length === 1) return members[0]!;
    const names = members.map((path) => path.slice(folder.length));
    return `${folder || "./"}: ${joinNames(names, paths.length)}`;
  });

/** Replaces each stretch of at least `fewest` lines that `belongs` accepts. */
export function replaceRuns(
  lines: string[],
  fewest: number,
  belongs: (line: string) => boolean,
  replace: (run: string[]) => string[],
): string[] {
  const parts: string[][] = [];
  for (let at = 0, end = 0; at < lines.length; at = end) {
    while (end < lines.length && belongs(lines[end]!)) end++;
    const isRun = end - at >= fewest;
    end = Math.max(end, at + 1);
    parts.push(isRun ? replace(lines.slice(at, end)) : lines.slice(at, end));
  }
  return parts.flat();
}

/** For a log, in which only a line without spaces can be taken for a path. */
export const groupPathRuns = (lines: string[]): string[] =>
  replaceRuns(lines, FEWEST_PATHS, (line) => /^[\w.@+~-]*\/[\w.@+~/-]+$/.test(line), groupPaths);
