import Papa from "papaparse";
import type { Source } from "../format";
import { unreadable } from "../limits";
import { sheet } from "../table";
import { declaredEncoding, decode } from "../text";

/** Where several fit equally, commas are more likely to be part of the values, as in 1,5. */
const SEPARATORS = ["\t", ";", ",", "|"];

/** The separator under which most rows have the same number of cells. Title rows mislead the library's own guess. */
function separatorOf(text: string): string {
  const fits = SEPARATORS.map((delimiter) => {
    const { data, errors } = Papa.parse<string[]>(text.slice(0, 50_000), {
      delimiter,
      newline: "\n",
      preview: 100,
      skipEmptyLines: true,
    });
    const widths = Map.groupBy(
      data.filter((row) => row.length > 1),
      (row) => row.length,
    );
    const [width = 0, rows = []] = [...widths].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    const misquoted = errors.some(({ code }) => code === "InvalidQuotes");
    // In a file of one column, a few values may happen to hold a separator.
    const agreeing =
      rows.length * 2 < data.length && widths.size < 2 && data[0]!.length < 2 && rows.length < 2 ? 0 : rows.length;
    return { delimiter, score: agreeing * (misquoted ? 0.5 : 1), width };
  });
  const best = fits.reduce((a, b) => (b.score > a.score || (b.score === a.score && b.width > 2 * a.width) ? b : a));
  return best.score ? best.delimiter : (fits.find(({ width }) => !width)?.delimiter ?? ",");
}

export async function toMarkdown({ bytes, contentType }: Source): Promise<string> {
  const whole = (await decode(bytes, declaredEncoding(contentType))).replace(/\r\n?/g, "\n");
  const [hint = "", stated] = /^"?sep=(.)"?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = stated ?? separatorOf(text);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  const open = errors.find(({ code }) => code === "MissingQuotes");
  if (open)
    throw unreadable(
      `has a quote in row ${open.row! + 1} that is never closed, so it may be cut short. Close or double that quote.`,
    );
  return sheet(data);
}
