import type { Parser } from ".";
import { isError } from "../signs";
import { type Tally, without } from "../stage";

const depthOf = (line: string | undefined): number => line?.search(/\S/) ?? -1;

/** Takes the passed tests out of an indented outline, and the groups that hold nothing else. */
function prune(lines: string[], tally: Tally, isPassed: (line: string, at: number) => boolean): string[] {
  const depths = lines.map(depthOf);
  const gone = lines.map(isPassed);
  for (let at = lines.length - 2; at >= 0; at--) {
    const depth = depths[at]!;
    if (gone[at] || depth < 2 || depths[at + 1]! <= depth) continue;
    let end = at + 1;
    while (gone[end] && depths[end]! > depth) end++;
    gone[at] = end > at + 1 && (depths[end] ?? -1) <= depth && !isError(lines[at]!);
  }
  return without(lines, tally, (_, at) => gone[at]!);
}

export const specOutline: Parser = {
  name: "spec-outline",
  description: "The outlines of Jest and Mocha: only the groups in which something did not pass",
  command: /^(?:jest|_?mocha)(?: |$)/,
  content: /^ {4,}[✓✔√] /m,
  start: (tally) => ({ push: (lines) => prune(lines, tally, (line) => /^ +[✓✔√] /.test(line)) }),
};

/** RSpec marks only the examples that did not pass, so a line says nothing unless it is known to be in the outline. */
export const rspecOutline: Parser = {
  name: "rspec-outline",
  description: "RSpec's documentation format: the examples that did not pass, under their groups",
  command: /^rspec.* (?:-f ?|--format[= ])d/,
  content: /^ {2,}\S.* \(FAILED - \d+\)$/m,
  start(tally) {
    let inOutline = true;
    const isPassed = (line: string, next: string | undefined): boolean => {
      inOutline &&= !/^(?:Failures:|Pending:|Finished in |An error occurred|Failure\/Error|Top \d+ slowest)/.test(line);
      const isLeaf = depthOf(line) >= 2 && depthOf(next) <= depthOf(line);
      return inOutline && isLeaf && !/\((?:FAILED - \d+\)|PENDING: )|\.rb:\d/.test(line);
    };
    return { push: (lines) => prune(lines, tally, (line, at) => isPassed(line, lines[at + 1])) };
  },
};
