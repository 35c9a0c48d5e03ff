import type { Parser } from ".";
import { without } from "../stage";

const PASSED = /^\s*ok \d+\b(?!.*# *(?:SKIP|TODO))/i;

export const tap: Parser = {
  name: "tap",
  description: "The Test Anything Protocol: failed tests with their headings and YAML blocks",
  command: /^(?:tap|tape|bats|prove|node.* --test)(?: |$)/,
  content: /^TAP version 1\d$/m,
  start(tally) {
    /** The indentation of a passed test's YAML block, while inside one. */
    let block: string | undefined;
    let afterPass = false;
    const isNoise = (line: string, next: string): boolean => {
      if (block !== undefined && line.startsWith(block)) {
        if (line === `${block}...`) block = undefined;
        return true;
      }
      block = afterPass ? /^(\s+)---$/.exec(line)?.[1] : undefined;
      afterPass = PASSED.test(line);
      const headsPass =
        /^\s*# (?!tests |pass |fail |Looks like )/.test(line) && PASSED.test(next) && !/^\s*# {2}/.test(line);
      return afterPass || headsPass || block !== undefined;
    };
    return { push: (lines) => without(lines, tally, (line, at) => isNoise(line, lines[at + 1] ?? "")) };
  },
};
