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
    let lastFailed = false;
    const isNoise = (line: string, next: string): boolean => {
      if (block !== undefined && line.startsWith(block)) {
        if (line === `${block}...`) block = undefined;
        return true;
      }
      block = afterPass ? /^(\s+)---$/.exec(line)?.[1] : undefined;
      afterPass = PASSED.test(line);
      lastFailed = !afterPass && (lastFailed || /^\s*not ok\b/.test(line));
      // A comment heads the next test, unless it explains the one that just failed.
      const isHeading = (lastFailed ? /^\s*# Subtest: / : /^\s*# (?! |tests |pass |fail |Looks like )/).test(line);
      return afterPass || block !== undefined || (isHeading && PASSED.test(next));
    };
    return { push: (lines) => without(lines, tally, (line, at) => isNoise(line, lines[at + 1] ?? "")) };
  },
};
