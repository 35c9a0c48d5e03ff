import { joinNames, quoteName, replaceRuns } from "./paths";

const LONG_ROW =
  /^([-dl][-rwxsStT]{9}[.+@]?) +\d+ (\S+ +\S+) +([\d.,]+[BKMGT]?) (\w{3} +\d+ +[\d:]+|[\d-]{10} [\d:]{5}) (.+)$/;

/** Neighbours with the same mode and owner share a line, and a time holds until the next: `(Jan 2 10:00) a.ts 120, b.ts 64`. */
function groupLongRows(rows: string[]): string[] {
  const result: string[] = [];
  let [lastAccess, lastTime] = ["", ""];
  for (const row of rows) {
    const [, mode, owner, size, time, name] = LONG_ROW.exec(row)!;
    const access = `${mode} ${owner}`.replace(/ +/g, " ");
    const when = access === lastAccess && time === lastTime ? "" : `(${time!.replace(/ +/g, " ")}) `;
    const entry = `${when}${mode!.startsWith("l") ? name : quoteName(name!)} ${size}`;
    if (access === lastAccess) result[result.length - 1] += `, ${entry}`;
    else result.push(`${access}: ${entry}`);
    [lastAccess, lastTime] = [access, time!];
  }
  return result;
}

/** A folder that has a heading of its own need not be named in its parent too. */
function withoutListedFolders(lines: string[]): string[] {
  const headings = new Set(lines.filter((line) => line.endsWith(":")));
  let folder = "";
  return lines.filter((line) => {
    if (headings.has(line)) folder = line.replace(/\/?:$/, "/");
    return !folder || !headings.has(`${folder}${line}:`);
  });
}

export function groupLs(lines: string[], command: string): string[] {
  if (lines.some((line) => LONG_ROW.test(line)))
    return replaceRuns(lines, 2, (line) => LONG_ROW.test(line), groupLongRows);
  // With other columns there is no telling where a name starts; a sorted listing keeps its order.
  if (/ -\w*[lsiCxmgno]/.test(command)) return lines;
  const total = / -\w*[tSr]/.test(command) ? 0 : lines.length;
  const isName = (line: string): boolean => !!line && !/:$|^ls: |^\[… |\//.test(line);
  return replaceRuns(withoutListedFolders(lines), 2, isName, (names) => [joinNames(names, total)]).filter(Boolean);
}
