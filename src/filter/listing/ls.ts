import { joinNames, quoteName, replaceRuns } from "./paths";

const LONG_ROW =
  /^([-dl][-rwxsStT]{9}[.+@]?) +\d+ (\S+ +\S+) +([\d.,]+[BKMGT]?) (\w{3} +\d+ +[\d:]+|[\d-]{10} [\d:]{5}) (.+)$/;

/** Neighbours with the same mode, owner and time share a line: `-rw-r--r-- me me Jan 2 10:00: a.ts 120, b.ts 64`. */
function groupLongRows(rows: string[]): string[] {
  const result: string[] = [];
  let shared = "";
  for (const row of rows) {
    const [, mode, owner, size, time, name] = LONG_ROW.exec(row)!;
    const common = `${mode} ${owner} ${time}`.replace(/ +/g, " ");
    const entry = `${mode!.startsWith("l") ? name : quoteName(name!)} ${size}`;
    if (common === shared) result[result.length - 1] += `, ${entry}`;
    else result.push(`${common}: ${entry}`);
    shared = common;
  }
  return result;
}

export function groupLs(lines: string[], command: string): string[] {
  if (lines.some((line) => LONG_ROW.test(line)))
    return replaceRuns(lines, 2, (line) => LONG_ROW.test(line), groupLongRows);
  // With other columns there is no telling where a name starts; a sorted listing keeps its order.
  if (/ -\w*[lsiCxmgno]/.test(command)) return lines;
  const total = / -\w*[tSr]/.test(command) ? 0 : lines.length;
  const isName = (line: string): boolean => !!line && !/:$|^ls: |^\[… |\//.test(line);
  return replaceRuns(lines, 2, isName, (names) => [joinNames(names, total)]).filter(Boolean);
}
