import type { Parser } from ".";
import { isBlank, type Tally, without } from "../stage";

/** RSpec marks only the examples that did not pass, so a line says nothing unless it is known to be in the outline. */
export const rspecOutline: Parser = {
  name: "rspec-outline",
  description: "RSpec's documentation format: the examples that did not pass, under their groups",
  command: /^rspec.* (?:-f ?|--format[= ])d/,
  content: /^ {2,}\S.* \(FAILED - \d+\)$/m,
  start(tally: Tally) {
    let inOutline = true;
    const depth = (line: string): number => line.search(/\S/);
    const isPassed = (line: string, next: string): boolean => {
      if (/^(?:Failures:|Pending:|Finished in |An error occurred|Failure\/Error|Top \d+ slowest)/.test(line))
        inOutline = false;
      const isLeaf = depth(line) >= 2 && (isBlank(next) || depth(next) <= depth(line));
      return inOutline && isLeaf && !/\((?:FAILED - \d+\)|PENDING: )|\.rb:\d/.test(line);
    };
    return { push: (lines) => without(lines, tally, (line, at) => isPassed(line, lines[at + 1] ?? "")) };
  },
};
