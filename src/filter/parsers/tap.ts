import type { Parser } from ".";
import { isBlank, without } from "../stage";

const PASSED = /^\s*ok \d+\b(?!.*# *(?:SKIP|TODO))/i;

export const tap: Parser = {
  name: "tap",
  description: "The Test Anything Protocol: failed tests with their headings and YAML blocks",
  command: /^(?:tap|tape|bats|prove|node.* --test)(?: |$)/,
  content: /^TAP version 1\d$/m,
  start(tally) {
    /** The indentation of a passed test's YAML block, while inside one. */
    let block: string | undefined;
    /** The same for a failed test's, which may quote anything. */
    let report: string | undefined;
    let afterFailure = false;
    let afterPass = false;
    let lastFailed = false;
    const isNoise = (line: string, next: string): boolean => {
      if (block !== undefined && line.startsWith(block)) {
        if (line === `${block}...`) block = undefined;
        return true;
      }
      if (report !== undefined && (line.startsWith(report) || isBlank(line))) {
        if (line === `${report}...`) report = undefined;
        return false;
      }
      const opened = afterPass || afterFailure ? /^(\s+)---$/.exec(line)?.[1] : undefined;
      [block, report] = afterPass ? [opened, undefined] : [undefined, opened];
      afterFailure = /^\s*not ok\b/.test(line);
      afterPass = PASSED.test(line);
      lastFailed = !afterPass && (lastFailed || afterFailure);
      // A comment heads the next test, unless it explains the one that just failed.
      const isHeading = (lastFailed ? /^\s*# Subtest: / : /^\s*# (?! |tests |pass |fail |Looks like )/).test(line);
      return afterPass || block !== undefined || (isHeading && PASSED.test(next));
    };
    return { push: (lines) => without(lines, tally, (line, at) => isNoise(line, lines[at + 1] ?? "")) };
  },
};
