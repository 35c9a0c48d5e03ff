import { outliers, tallyOf, wordsOf } from "./outliers";

/** Fewer lines of one form are not routine. */
export const FEWEST_ALIKE = 6;

/** Numbers, paths, qualified names and identifiers differ from line to line. */
const VARIABLE = /[\d/\\@_]|\w(?:\.|::|#)\w|[a-z][A-Z]/;
/** Bars, dots and percentages, and nothing else. */
const PROGRESS = /^(?=.*(?:\d%|\.{10}|#{10}|[█━]{4}))[\s\d.,%#=>|/:[\]()<█━▏▎▍▌▋▊▉░╸╺kKMGiBst-]+$/;

export interface Template {
  /** The indices of its lines. */
  members: number[];
  /** Those with a value that hardly any other has in that place, such as one status 503 among 200s. */
  odd: Set<number>;
}

/**
 * Finds the forms that a program prints again and again. A line's form is its common words, with a gap for each rare or
 * variable one, so a line that says something of its own has a form of its own. Rows of bare data have none.
 */
export function findTemplates(lines: string[], candidates: number[]): Template[] {
  const progress = candidates.filter((at) => lines[at]!.length < 300 && PROGRESS.test(lines[at]!));
  const templates: Template[] = progress.length >= FEWEST_ALIKE ? [{ members: progress, odd: new Set() }] : [];
  const words = new Map(candidates.map((at) => [at, wordsOf(lines[at]!)]));
  for (const at of templates[0]?.members ?? []) words.delete(at);

  // The second round takes what differs in names that are frequent, but not frequent enough for a form each.
  for (const share of [0, 1 / 4]) {
    const counts = new Map<string, number>();
    for (const each of words.values()) tallyOf(each, counts);
    const least = Math.max(FEWEST_ALIKE, words.size * share);
    for (const [word, count] of counts) if (count < least || VARIABLE.test(word)) counts.delete(word);
    const formOf = (at: number): string => {
      let [form, fixed, gaps] = [/^\s/.test(lines[at]!) ? " " : "", 0, 0];
      for (const word of words.get(at)!) {
        const isCommon = counts.has(word);
        form += isCommon ? ` ${word}` : " *";
        if (isCommon) fixed += Number(/\p{L}{2}/u.test(word));
        else gaps += Number(!VARIABLE.test(word));
      }
      // Prose shares small words with other prose.
      return fixed && gaps <= fixed + 1 ? form : "";
    };
    for (const [form, members] of Map.groupBy([...words.keys()], formOf)) {
      if (!form || members.length < FEWEST_ALIKE) continue;
      const odd = [...outliers(members.map((at) => words.get(at)!))].map((index) => members[index]!);
      templates.push({ members, odd: new Set(odd) });
      for (const at of members) words.delete(at);
    }
  }
  return templates;
}
