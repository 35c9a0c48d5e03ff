// SQLite splits text at spaces, which Chinese, Japanese and Thai lack and Korean leaves out before its particles.
// So these are indexed, and looked up, as overlapping pairs of characters.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]+/gu;

const MOST_TERMS = 24;

const FILLERS = new Set(
  `a about an and any are as at be been but by can could did do does for from had has have how i if in into is it its me my
   of on or our please should so than that the their them then there these they this to us was we were what when where which
   who why will with would you your`.split(/\s+/),
);

/** The last character stands alone, so that each character starts some pair. */
const pairsOf = (run: string): string[] => [...run].map((char, at, chars) => char + (chars[at + 1] ?? ""));

/** Text as the full-text index takes it. */
export const searchable = (text: string): string =>
  /[^\0-\x7f]/.test(text) ? text.normalize("NFKC").replace(UNSPACED, (run) => ` ${pairsOf(run).join(" ")} `) : text;

/** A query as FTS5 phrases. All are quoted, so nothing in it is syntax. `foo-bar.ts` is one phrase. */
export function termsOf(query: string): string[] {
  const unspaced: string[] = [];
  const words =
    query
      .slice(0, 4000)
      .normalize("NFKC")
      .toLowerCase()
      .replace(UNSPACED, (run) => {
        const pairs = pairsOf(run);
        unspaced.push(...(pairs.length === 1 ? [`"${run}"*`] : pairs.slice(0, -1).map((pair) => `"${pair}"`)));
        return " ";
      })
      .replace(/['’]s\b/g, "")
      .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[-_.'’][\p{L}\p{N}\p{M}]+)*/gu) ?? [];
  const telling = words.filter((word) => !FILLERS.has(word));
  const chosen = telling.length || unspaced.length ? telling : words;
  return [...new Set([...chosen.map((word) => `"${word}"`), ...unspaced])].slice(0, MOST_TERMS);
}
