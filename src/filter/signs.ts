// What a line of any tool's output looks like. Every pattern here runs on untrusted text, so none may backtrack far.

/** Stems of all that `isError` accepts: one quick scan finds the few lines worth a closer look. */
export const TROUBLE_STEMS =
  /err|fail|fatal|panic|exception|traceback|abort|assert|segm|sig[sabk]|denied|refused|not |n't |no such|unable|undefined|unresolved|unexpected|invalid|timed? ?out|mismatch|conflict|crash|critical|severe|corrupt|killed|missing|reject|exceeded|out of mem|deadlock|violat|[✗✘✕✖×❌●]|\*\*\* /gi;

/** Whole words only: `src/errors.c`, `-Werror` and `quick-error` are names. */
const ERROR_WORD =
  /(?<![\w/\\.-])(?:errors?|err!?|errored|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|exception|traceback|abort(?:ed|ing)?|assert(?:ion)?|segmentation fault|sig(?:segv|abrt|bus|kill)|denied|refused|not ok|not found|cannot|can't|could not|couldn't|no such|unable to|undefined|unresolved|unexpected|invalid|timed out|timeout|mismatch|conflict|crash(?:ed)?|critical|severe|corrupt(?:ed)?|killed|missing|rejected|exceeded|out of memory|deadlock|violation)(?![\w/\\-]|\.\w)/i;
const ERROR_MARK = /[a-z](?:Error|Exception)(?![\w/-]|\.\w)|[✗✘✕✖❌●]|^\s*× |\*\*\* /;
const NONE_WENT_WRONG =
  /\b(?:0|no|zero|without) (?:errors?|fail\w*|warnings?|missing)\b|\b(?:errors?|fail\w*|warnings?|timeout)"?(?:: *|=)(?:0|null|nil|false|none)(?![\w.])|\btimeout[=:] ?\d+/gi;

const WARNING_WORD = /(?<![\w/\\.-])(?:warn(?:ings?)?|deprecated)(?![\w/\\-]|\.\w)|[a-z]Warning\b|⚠/i;

const PASS_FIRST =
  /^\s*(?:[✓✔√✅] |ok \d+\b|\(pass\) |(?:--- )?PASS(?:ED)?\b:? |\[ *(?:OK|ok|PASS(?:ED)?|pass(?:ed)?|RUN) *\] |Passed |OK:? |=== (?:RUN|PAUSE|CONT) )/;
const PASS_LAST =
  /(?:(?:\.\.\.?|:| -) *(?:ok|OK|[Pp]ass(?:ed)?)|[\s:]PASS(?:ED)?|\sOK|\s[✓✔]|\[ *(?:OK|ok|PASS(?:ED)?) *\]| passed(?= \())(?: +[[(]? *[\d.]+ ?(?:%|[mµn]?s|sec|seconds)[\])]?\.?)?\s*$/;

/** Totals and measurements: what the command was run for. */
const RESULT =
  /\b\d+ (?:tests? )?(?:passed|passing|failed|failing|examples|assertions)\b|\bcoverage: |\d [nµm]?s\/(?:op|iter)\b|\bops\/s|^\s*\[ +PASSED +\] \d/;

const LOCATION = /\.[A-Za-z]\w{0,7}(?::\d+(?::\d+)?:|\(\d+(?:,\d+)?\) ?:|:\d+:\d+\b)/;

const says = (words: RegExp, line: string): boolean =>
  words.test(line) && words.test(line.replace(NONE_WENT_WRONG, ""));

/** A test that passed, whatever its name says. */
export const isPass = (line: string): boolean =>
  (PASS_FIRST.test(line) ||
    (PASS_LAST.test(line.slice(-40)) &&
      !/^\s*(?:[-+E>] |expected|received|got|want)|\b(?:FAIL|ERROR)/i.test(line.slice(0, 12)))) &&
  !RESULT.test(line);

export const isError = (line: string): boolean => (ERROR_MARK.test(line) || says(ERROR_WORD, line)) && !isPass(line);

export const isWarning = (line: string): boolean => says(WARNING_WORD, line);

export const isResult = (line: string): boolean => RESULT.test(line);

/** It points at a line of a source file, as compilers and linters do. */
export const hasLocation = (line: string): boolean => LOCATION.test(line);
