// What a line of any tool's output looks like. Every pattern here runs on untrusted text, so none may backtrack far.

/** Stems of all that `isError` accepts: one quick scan finds the few lines worth a closer look. */
export const TROUBLE_STEMS =
  /\b(?:err|fail|fatal|panic|traceback|abort|assert|segm|sig[sabk]|denied|refused|not |cannot|can't|couldn't|no such|unable|undefined|unresolved|unexpected|invalid|timed? ?out|mismatch|conflict|crash|critical|severe|corrupt|killed|missing|reject|exceeded|out of mem|deadlock|violat|broken|nok)|error|exception|[✗✘✕✖×❌●]|\*\*\* /gi;

const HAS_STEM = new RegExp(TROUBLE_STEMS.source, "i");

/** Whole words only: `src/errors.c`, `-Werror` and `quick-error` are names. */
const ERROR_WORD =
  /(?<![\w/\\.-])(?:errors?|err!?|errored|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|exception|traceback|abort(?:ed|ing)?|assert(?:ion)?|segmentation fault|sig(?:segv|abrt|bus|kill)|denied|refused|not ok|not found|cannot|can't|could not|couldn't|no such|unable to|undefined|unresolved|unexpected|invalid|timed out|timeout|mismatch|conflict|crash(?:ed)?|critical|severe|corrupt(?:ed)?|killed|missing|rejected|exceeded|out of memory|deadlock|violation|broken|nok)(?![\w/\\-]|\.\w)/i;
const ERROR_MARK = /[a-z](?:Error|Exception)(?![\w/-]|\.\w)|[✗✘✕✖❌●]|^\s*× |\*\*\* /;
const NONE_WENT_WRONG =
  /\b(?:0|no|zero|without) (?:errors?|fail\w*|warnings?|missing)\b|\b(?:errors?|fail\w*|warnings?|timeout)"?(?:: *|=)(?:0|null|nil|false|none)(?![\w.])|\btimeout[=:] ?\d+/gi;

const WARNING_WORD = /(?<![\w/\\.-])(?:warn(?:ings?)?|deprecated)(?![\w/\\-]|\.\w)|[a-z]Warning\b|⚠/i;

const PASS_FIRST =
  /^\s*(?:[✓✔√✅] |ok \d+\b|\(pass\) |(?:--- )?PASS(?:ED)?\b:? |\[ *(?:OK|ok|PASS(?:ED)?|pass(?:ed)?|RUN) *\] |Passed |OK:? |ok: |=== (?:RUN|PAUSE|CONT) )/;
const PASS_LAST =
  /(?:(?:\.\.\.?|:| -| ) +(?:ok|OK|PASS|[Pp]assed|SUCCESS)|\.\.\.? ?(?:ok|OK|PASS|[Pp]ass(?:ed)?|done|success)|[\s:]PASSED|\s[✓✔]|\[ *(?:OK|ok|PASS(?:ED)?) *\]| passed(?= \())(?: +[[(]? *[\d.]+ ?(?:%|[mµn]?s|sec|seconds)[\])]?\.?)?\s*$/;
/** Behind the prefix of a task runner or a logger. */
const PASS_INSIDE = /^\S{1,40}(?: \S{1,20})? +(?:[✓✔]|PASS|\(pass\)) /;
/** What makes a verdict later in a line part of a failure's name or message. */
const OVERRULES_PASS =
  /^\s*(?:[-+E>] |\d+\) |[Ee]xpected|[Rr]eceived|[Aa]ctual|got|want)|\b(?:FAIL|ERROR|FATAL|not ok)|[Ee]rror:|\(fail\)|[✗✘✕✖×❌●]/;

/** Totals and measurements: what the command was run for. */
const RESULT =
  /\b\d+ (?:tests? )?(?:passed|passing|failed|failing|examples|assertions)\b|\bcoverage: |\d [nµm]?s\/(?:op|iter)\b|\bops\/s|^\s*\[ +PASSED +\] \d/;

const LOCATION =
  /(?<![\w.:/-])[\w./-]{1,200}\.(?!com\b|org\b|net\b|io\b|local\b)[A-Za-z]\w{0,7}(?::\[?\d+|\(\d+[,)])|^\w+file:\d+|^ +\d+:\d+ |\b[Ll]ine:? \d+|^L: *\d+/;

const says = (words: RegExp, line: string): boolean =>
  words.test(line) && words.test(line.replace(NONE_WENT_WRONG, ""));

/** A test that passed, whatever its name says. */
export const isPass = (line: string): boolean =>
  (PASS_FIRST.test(line) ||
    ((PASS_LAST.test(line.slice(-40)) || PASS_INSIDE.test(line)) && !OVERRULES_PASS.test(line))) &&
  !RESULT.test(line);

/** How a line that `isPass` accepts gives its verdict, without the numbers. */
export const passMarkIn = (line: string): string =>
  (PASS_FIRST.exec(line) ?? PASS_LAST.exec(line.slice(-40)))?.[0].replace(/[\d.\s]+|[mµn]?s\b/g, "") ?? "";

/** It has the words or marks of an error, though they may be part of a name. */
export const soundsWrong = (line: string): boolean =>
  HAS_STEM.test(line) && (ERROR_MARK.test(line) || says(ERROR_WORD, line));

export const isError = (line: string): boolean => soundsWrong(line) && !isPass(line);

/** Where in a long line an error is first announced, or -1. */
export const errorAt = (line: string): number =>
  line.search(/Error:|Exception:|error:|ERROR\b|FATAL\b|FAILED\b|panic:/);

export const isWarning = (line: string): boolean => /warn|deprec|⚠/i.test(line) && says(WARNING_WORD, line);

export const isResult = (line: string): boolean => RESULT.test(line);

/** The line of a source file that it points at, as compilers and linters do. */
export const locationIn = (line: string): string | undefined =>
  /[:(] *\[?\d|ine \d/.test(line) ? LOCATION.exec(line)?.[0] : undefined;
