import { groupPathRuns } from "../listing/paths";
import { isBlank, type Tally } from "../stage";
import { groupDiagnostics } from "./diagnostics";
import { dropLibraryFrames } from "./frames";
import { foldRepeats } from "./repeats";
import { foldRoutine } from "./routine";

const MOST_LINE_CHARS = 4000;
/** A command that worked and said no more than this is probably meant to be read whole. */
const SHORT_CHARS = 1200;

export const shortenLine = (line: string): string =>
  line.length <= MOST_LINE_CHARS
    ? line
    : `${line.slice(0, MOST_LINE_CHARS * 0.7)}[… ${line.length - MOST_LINE_CHARS} characters]${line.slice(-MOST_LINE_CHARS * 0.3)}`.toWellFormed();

/** The general compressor. It leaves out only what repeats, so a line that it does not understand stays. */
export function compress(lines: string[], tally: Tally, failed: boolean): string[] {
  lines = dropLibraryFrames(lines, tally);
  if (failed || lines.reduce((sum, line) => sum + line.length, 0) > SHORT_CHARS)
    lines = foldRepeats(foldRoutine(groupPathRuns(groupDiagnostics(lines, tally)), tally, failed), tally);
  const squeezed = lines.filter((line, at) => !isBlank(line) || !isBlank(lines[at - 1] ?? ""));
  if (squeezed.length && isBlank(squeezed.at(-1)!)) squeezed.pop();
  return squeezed;
}
