import type { Tally } from "../stage";
import { groupGitLog } from "./git-log";
import { groupLs } from "./ls";
import { FEWEST_PATHS, groupPathRuns, groupPaths, replaceRuns } from "./paths";

/** Writes a long listing more briefly. Every name in it can still be read. `commands` has one command a line. */
export function groupListing(commands: string, lines: string[], tally: Tally): string[] {
  if (lines.length < FEWEST_PATHS) return lines;
  if (/^git log/m.test(commands)) return groupPathRuns(groupGitLog(lines, tally));
  if (/^ls\b/m.test(commands)) return groupPathRuns(groupLs(lines, commands));
  return replaceRuns(lines, FEWEST_PATHS, (line) => !!line && !/^(?:\w+: |\[… |\[fd )/.test(line), groupPaths);
}
