import type { Stage, Tally } from "../stage";
import { eslint } from "./eslint";
import { goTest } from "./go-test";
import { golangciLint } from "./golangci-lint";
import { rspecOutline, specOutline } from "./outline";
import { overloads } from "./overloads";
import { tap } from "./tap";
import { tsc } from "./tsc";

/** For output that cannot be judged a line at a time. Whatever a parser does not understand, it hands on. */
export interface Parser {
  name: string;
  description: string;
  /** Claims a command, as `Speaker.line` has it. */
  command: RegExp;
  /** The commands on which it outranks a user's filters. */
  exclusive?: RegExp;
  /** Recognises the tool's text, whatever ran it. */
  content: RegExp;
  /** Recognises a machine format of the tool's that is too wordy to pass on. */
  json?: RegExp;
  start(tally: Tally): Stage;
}

export const PARSERS: Parser[] = [eslint, goTest, golangciLint, overloads, rspecOutline, specOutline, tap, tsc];
