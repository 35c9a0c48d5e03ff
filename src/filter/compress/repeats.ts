import { countFilled, type Tally } from "../stage";

const FEWEST_LINES = 8;

/** Leaves only the first line of a passage that was printed before, as a failure is again in a runner's summary. */
export function foldRepeats(lines: string[], tally: Tally): string[] {
  const firstAt = new Map<string, number>();
  const result: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!;
    result.push(line);
    // The passage is found by that line, so it must have been the first of its kind.
    const earlier = /\w{3}.*\w{3}/.test(line.slice(0, 100)) ? firstAt.getOrInsert(line, at) : at;
    let length = 0;
    while (earlier + length < at && lines[earlier + length] === lines[at + length]) length++;
    const count = countFilled(lines.slice(at + 1, at + length));
    if (count < FEWEST_LINES) continue;
    result.push(`[+${count} lines, as after this line above]`);
    tally.omitted += count;
    at += length - 1;
  }
  return result;
}
