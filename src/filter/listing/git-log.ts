import { type Tally, without } from "../stage";
import { FEWEST_PATHS, groupPaths, replaceRuns } from "./paths";

const COMMIT = /^commit ([0-9a-f]{10})[0-9a-f]{30,54}( .*)?$/;
const STAT = /^ (\S.*?)(?<! ) +\| +(\d+|Bin.{0,60}?) ?([+-]*)$/;
const TOTALS = /^ (\d+) files? changed(?:, (\d+) insertions?\(\+\))?(?:, (\d+) deletions?\(-\))?$/;

function groupStats(rows: string[]): string[] {
  const stats = rows.map((row) => {
    const [, path, count, bar] = STAT.exec(row)!;
    return { path: path!, change: `${count}${bar!.includes("+") ? "+" : ""}${bar!.includes("-") ? "-" : ""}` };
  });
  const isLarge = stats.length >= FEWEST_PATHS;
  return [
    ...Map.groupBy(stats, ({ path, change }) => (isLarge && !path.includes(" => ") ? change : path)).values(),
  ].flatMap((alike) => groupPaths(alike.map(({ path }) => path)).map((paths) => ` ${paths} | ${alike[0]!.change}`));
}

/** A line for each commit, under one for each change of author or day; then its body and its files. */
export function groupGitLog(lines: string[], tally: Tally): string[] {
  const result: string[] = [];
  let [lastHeading, lastBody] = ["", ""];
  for (let at = 0; at < lines.length;) {
    const commit = COMMIT.exec(lines[at]!);
    if (!commit) {
      const line = lines[at++]!;
      if (line) result.push(line);
      continue;
    }
    const take = (form: RegExp): string[] => {
      const start = at;
      while (at < lines.length && form.test(lines[at]!)) at++;
      return lines.slice(start, at);
    };
    at++;
    const headers = take(/^\w+: /);
    const [subject = "", ...body] = take(/^(?: {4}|$)/).flatMap((line) => (line.trim() ? line.slice(4) : []));
    const isHeading = (header: string): boolean => /^(?:Author|Date):/.test(header);
    const heading = headers
      .filter(isHeading)
      .map((header) => header.replace(/^\w+: +| \d\d:\d\d:\d\d| [+-]\d{4}$/g, ""))
      .join(", ");
    if (heading !== lastHeading) result.push(`# ${heading}`);
    result.push(`${commit[1]}${commit[2] ?? ""} ${subject}`, ...headers.filter((header) => !isHeading(header)));
    const text = body.map((line) => `  ${line}`).join("\n");
    if (text) result.push(text === lastBody && text.length > 20 ? "  (same body)" : text);
    [lastHeading, lastBody] = [heading, text];
  }
  const stated = without(
    result,
    tally,
    (line, at) => line.startsWith(" 1 file changed") && STAT.test(result[at - 1] ?? ""),
  );
  return replaceRuns(stated, 1, (line) => STAT.test(line), groupStats).map((line) =>
    line.replace(TOTALS, (_, files, added = 0, removed = 0) => ` ${files} files +${added} -${removed}`),
  );
}
