/** Text on one baseline with no wide gap in it. Positions are in points from the top left, as the text is read. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  /** The baseline. */
  y: number;
  size: number;
  /** "" if it has several. */
  font: string;
  mono: boolean;
  /** It lies near the top or bottom of the page. */
  marginal: boolean;
  /** Its place in the order of drawing. */
  order: number;
  /** The superscript that it ends in, which the next piece may continue. */
  exponent?: string;
  links?: { label: string; url: string }[];
}

/** The pieces on one baseline, from left to right. */
export interface Line extends Piece {
  cells: Piece[];
}

/** In ems: a narrower gap parts words, a wider one cells or columns. */
const CELL_GAP = 0.75;
const WORD_GAP = 0.12;

export const BULLET = /^[•◦▪▫■□●○‣⁃∙·►▶➢➤✓✔❖◆◇\x7f\ue000-\uf8ff]/;
const MARKER = /^([-–*o]|\(?(\d{1,3}|[a-z]|[ivx]+)[.)]|\[\d+\])$/;
const EXPONENT = /^(?!(?:st|nd|rd|th|TM|er|e)$)[-−+(]?[\p{L}\d]|^[-−]$/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;

const isMarker = (text: string): boolean => (text.length === 1 && BULLET.test(text)) || MARKER.test(text);

export const widthOf = ({ left, right }: Piece): number => right - left;

export const most = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);

/** The key with the greatest total weight. */
export function commonest<T, K>(items: T[], key: (item: T) => K, weight: (item: T) => number = () => 1): K | undefined {
  const totals = new Map<K, number>();
  for (const item of items) totals.set(key(item), (totals.get(key(item)) ?? 0) + weight(item));
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Raised and lowered text counts as on the line. */
export const onOneLine = (a: Piece, b: Piece): boolean =>
  Math.abs(a.y - b.y) <
  (a.size === b.size ? 0.5 : 0.6) * Math.min(Math.max(a.size, b.size), 2 * Math.min(a.size, b.size));

const isRaised = (piece: Piece, beside: Piece): boolean =>
  piece.size < 0.85 * beside.size && piece.y < beside.y - 0.2 * beside.size;

const raised = (text: string): string => (/.[-−+/ ]/.test(text) ? `^(${text})` : `^${text}`);

/** `b` is to the right of `a`. */
function joined(a: Piece, b: Piece): Piece {
  const space = b.left - a.right > WORD_GAP * Math.min(a.size, b.size) ? " " : "";
  const main = !isMarker(a.text) && widthOf(a) >= widthOf(b) ? a : b;
  const reversed = RIGHT_TO_LEFT.test(a.text) || RIGHT_TO_LEFT.test(b.text) ? RIGHT_TO_LEFT.test(main.text) : false;
  // Fixed-width text keeps its alignment.
  const gap =
    a.mono && b.mono && space
      ? " ".repeat(Math.max(1, Math.min(200, Math.round((b.left - a.right) / (widthOf(b) / b.text.length || b.size)))))
      : space;
  // Otherwise 10² would read as 102, 2ⁿ as 2n, and a footnote's number as part of a word.
  const isExponent = !reversed && isRaised(b, a) && (a.exponent !== undefined || (!space && EXPONENT.test(b.text)));
  const exponent = isExponent ? (a.exponent ?? "") + space + b.text : undefined;
  const base = a.exponent ? a.text.slice(0, -raised(a.exponent).length) : a.text;
  const afterMark = !space && isRaised(a, b) && /^\d+$/.test(a.text) && /^\p{Lu}\p{Ll}/u.test(b.text) ? " " : "";
  return {
    ...main,
    text: reversed ? b.text + gap + a.text : exponent ? base + raised(exponent) : a.text + gap + afterMark + b.text,
    exponent,
    left: a.left,
    right: Math.max(a.right, b.right),
    font: a.font === b.font || a.text.length < 3 || b.text.length < 3 ? main.font : "",
    mono: a.mono && b.mono,
    order: Math.min(a.order, b.order),
    links: a.links && b.links ? [...a.links, ...b.links] : (a.links ?? b.links),
  };
}

/** Joins each piece to the one before it, if it goes on from there. */
export function mergeNeighbours(pieces: Piece[], goesOn: (last: Piece, next: Piece) => boolean): Piece[] {
  const merged: Piece[] = [];
  for (const piece of pieces) {
    const last = merged.at(-1);
    // Some programs make bold text by drawing it twice.
    if (
      last &&
      last.text === piece.text &&
      Math.abs(last.left - piece.left) + Math.abs(last.y - piece.y) < 0.15 * piece.size
    )
      continue;
    if (last && goesOn(last, piece)) merged[merged.length - 1] = joined(last, piece);
    else merged.push(piece);
  }
  return merged;
}

export const isClose = (last: Piece, next: Piece): boolean =>
  next.left - last.right < CELL_GAP * Math.max(last.size, next.size);

/** From top to bottom. */
export function rowsOf(pieces: Piece[]): Piece[][] {
  const rows: Piece[][] = [];
  let widest: Piece | undefined;
  for (const piece of pieces.toSorted((a, b) => a.y - b.y)) {
    const isNew = !widest || !onOneLine(widest, piece);
    if (isNew) rows.push([]);
    if (isNew || widthOf(piece) > widthOf(widest!)) widest = piece;
    rows.at(-1)!.push(piece);
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left));
}

/** Justified text may have gaps as wide as a table's, but they are all alike and stand between ordinary words. */
function isStretched(cells: Piece[]): boolean {
  const gaps = cells
    .slice(1)
    .map((cell, at) => (cell.left - cells[at]!.right) / cell.size)
    .sort((a, b) => a - b);
  const middle = gaps[gaps.length >> 1]!;
  const alike = gaps.filter((gap) => Math.abs(gap - middle) < 0.03).length;
  return (
    alike >= 3 &&
    alike > 0.7 * gaps.length &&
    middle < 2.5 &&
    cells.filter(({ text }) => /^\p{Ll}/u.test(text)).length * 2 > cells.length
  );
}

export const linesOf = (pieces: Piece[]): Line[] =>
  rowsOf(pieces).map((row) => {
    const leads = (last: Piece) =>
      isMarker(last.text) &&
      ((last === row[0] && row.length === 2) || (BULLET.test(last.text) && (last === row[0] || last === row.at(-2))));
    const cells = mergeNeighbours(
      row,
      (last, next) => isClose(last, next) || (leads(last) && next.left - last.right < 3 * next.size),
    );
    const line = cells.reduce(joined);
    return { ...line, cells: isStretched(cells) ? [line] : cells };
  });
