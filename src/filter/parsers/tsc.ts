import type { Parser } from ".";
import { isBlank, without } from "../stage";

const DIAGNOSTIC = /^(\S.*?)(?:\((\d+),(\d+)\):|:(\d+):(\d+) -) (error|warning) (TS\d+: .*)$/;
/** The second tier: a place and a code, in whatever form a wrapper or another version has put them. */
const PLACE = /(?<=\.(?:[cm]?[jt]sx?|vue|svelte|json)) ?(?:\((\d+)(?:, ?(\d+))?\)|:(\d+)(?::(\d+))?)[\s:-]*/;
const CODE = /\bTS\d{4,5}\b/;
/** What `--pretty` adds that the messages already say: underlines, and a table of files. */
const DECORATION = /^ +~+$|^Errors {2}Files$|^ +\d+ {2}\S+:\d+$/;

export const tsc: Parser = {
  name: "tsc",
  description: "tsc: each error with its explanation and related places, in one form",
  command: /^(?:tsc|vue-tsc|tsgo)(?: |$)/,
  exclusive: /^tsc(?: |$)/,
  content: /(?:\):| -) error TS\d+: /,
  start(tally) {
    let inReport = false;
    const rewrite = (line: string): string => {
      if (!line.includes("TS") || !CODE.test(line)) return line;
      inReport = true;
      const found = DIAGNOSTIC.exec(line);
      if (!found)
        return line.replace(PLACE, (_, ...parts: string[]) => `:${parts.slice(0, 4).filter(Boolean).join(":")}: `);
      return `${found[1]}:${found[2] ?? found[4]}:${found[3] ?? found[5]}: ${found[6]} ${found[7]}`;
    };
    return {
      push: (lines) =>
        without(lines.map(rewrite), tally, (line) => inReport && (isBlank(line) || DECORATION.test(line))),
    };
  },
};
