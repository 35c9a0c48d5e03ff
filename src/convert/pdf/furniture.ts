import type { Page } from "./extract";
import { type Piece, rowsOf } from "./pieces";

const PAGE_NUMBER = /^(page )?[-–—( ]*(\d{1,4}|[ivx]{1,6})[-–—) ]*((of|\/) ?\d+)?$/i;

interface Edge {
  page: number;
  row: Piece[];
  text: string;
}

/** The rows at the top and bottom of a page that are set apart from its text. */
function edgesOf(pieces: Piece[], page: number): Edge[] {
  const rows = rowsOf(pieces);
  const edge = (from: Piece[][]) => {
    const gapAfter = (at: number) =>
      !from[at + 1] || Math.abs(from[at + 1]![0]!.y - from[at]![0]!.y) > 1.9 * from[at]![0]!.size;
    return from.length < 2 ? [] : from.slice(0, gapAfter(0) ? 1 : from.length > 2 && gapAfter(1) ? 2 : 0);
  };
  return [...new Set([...edge(rows), ...edge(rows.toReversed())])].map((row) => ({
    page,
    row,
    text: row.map(({ text }) => text).join(" "),
  }));
}

/**
 * Removes page numbers, and running headers and footers after their first page. A row that differs in anything but a
 * number that counts the pages is content, and stays.
 */
export function removeFurniture(pages: Page[], bodySize: number): void {
  const edges = pages.flatMap(([pieces = []], page) => edgesOf(pieces, page));
  const removed = new Set<Piece>();
  const seen = new Map<string, Edge[]>();
  for (const edge of edges) {
    const { page, row, text } = edge;
    const isNumber = PAGE_NUMBER.test(text);
    if (row.length > 3 || row.some(({ size, marginal }) => size > 1.1 * bodySize || !(marginal || isNumber))) continue;
    const numbers = [...text.matchAll(/\d+/g)]
      .filter(([digits]) => isNumber || Math.abs(Number(digits) - page) < 50)
      .slice(0, 8);
    const counted = numbers.map(
      ({ 0: digits, index }) => `${text.slice(0, index)}#${Number(digits) - page}${text.slice(index + digits.length)}`,
    );
    for (const key of [isNumber && !numbers.length ? "roman" : text, ...counted]) {
      const place = `${Math.round(row[0]!.y / 4)} ${key}`;
      seen
        .set(place, seen.get(place) ?? [])
        .get(place)!
        .push(edge);
    }
  }
  for (const group of seen.values()) {
    const isNumber = PAGE_NUMBER.test(group[0]!.text);
    if (group.length < (isNumber ? 2 : Math.min(3, Math.max(2, pages.length)))) continue;
    for (const { row } of group.slice(isNumber ? 0 : 1)) for (const piece of row) removed.add(piece);
  }
  for (const page of pages) if (page[0]) page[0] = page[0].filter((piece) => !removed.has(piece));
}
