import { tooLarge } from "./limits";
import { blocks, escapeLineStart } from "./markdown";

const MOST_CELLS = 20_000_000;

export interface Cell {
  text: string;
  colSpan?: number;
  rowSpan?: number;
}

function checkCells(count: number): void {
  if (count > MOST_CELLS) throw tooLarge(`has a table of over ${MOST_CELLS / 1e6} million cells`);
}

/** Puts each cell in its column. A merged cell's text is in its first position, and the others are empty. */
export function gridOf(rows: Cell[][]): string[][] {
  /** By column, the first row that no cell from above reaches into. */
  const freeFrom: number[] = [];
  return rows.map((cells, row) => {
    const texts: string[] = [];
    for (const { text, colSpan = 1, rowSpan = 1 } of cells) {
      while ((freeFrom[texts.length] ?? 0) > row) texts.push("");
      for (let across = 0; across < Math.min(colSpan, 1000); across++) {
        freeFrom[texts.length] = row + rowSpan;
        texts.push(across ? "" : text);
      }
      checkCells(texts.length * rows.length);
    }
    return texts;
  });
}

const cellText = (text: string): string =>
  /[|\r\n]/.test(text)
    ? text
        .replace(/(?<!\\)(\\*)\|/g, (_, slashes: string) => `${slashes}${slashes.length % 2 ? "\\" : ""}\\|`)
        .split(/[\r\n]+/)
        .map((line) => line.trim())
        .filter(Boolean)
        .join("<br>")
    : text;

/** Whether an empty column between others stays. */
type Keeps = (column: number) => boolean;

/** Without the rows and outer columns that hold nothing, and with rows of one length. */
function compact(grid: (string | undefined)[][], keeps: Keeps = () => true): string[][] {
  const used = new Set<number>();
  const rows = grid.filter((row) => {
    let filled = false;
    row.forEach((text, column) => text?.trim() && (used.add(column), (filled = true)));
    return filled;
  });
  const sorted = [...used].sort((a, b) => a - b);
  const columns: number[] = [];
  for (let column = sorted[0] ?? 1; column <= (sorted.at(-1) ?? 0); column++)
    if (used.has(column) || keeps(column)) columns.push(column);
  checkCells(columns.length * rows.length);
  return rows.map((row) => columns.map((column) => row[column]?.trim() ?? ""));
}

/** The first row is the header, as Markdown has no table without one. */
export function table(grid: (string | undefined)[][], keeps?: Keeps): string {
  const lines = compact(grid, keeps).map((row) => `| ${row.map(cellText).join(" | ")} |`);
  if (lines.length) lines.splice(1, 0, `|${" --- |".repeat(lines[0]!.split(/(?<!\\)\|/).length - 2)}`);
  return lines.join("\n");
}

/** A table inside a cell of another, which Markdown cannot nest: a line for each row. */
export const nestedTable = (grid: string[][]): string =>
  compact(grid)
    .map((row) => row.join(" | "))
    .join("\n");

const MOST_TITLE_ROWS = 10;

/** A sheet of plain values. Lone cells above the first fuller row are titles, and are set above the table. */
export function sheet(grid: (string | undefined)[][], keeps: Keeps = () => false): string {
  const isFilled = (text: string | undefined) => Boolean(text?.trim());
  const rows = grid.filter((row) => row.some(isFilled));
  const header = rows.slice(0, MOST_TITLE_ROWS + 1).findIndex((row) => row.filter(isFilled).length > 1);
  const above = rows.slice(0, Math.max(0, header));
  // One that stands further right, and right on top of the others, heads their columns.
  const isTitle = (row: (string | undefined)[]) =>
    row.findIndex(isFilled) <= rows[header]!.findIndex(isFilled) || !grid[grid.indexOf(row) + 1]?.some(isFilled);
  const titles = above.every(isTitle) ? above : [];
  return blocks([
    ...titles.map((row) => escapeLineStart(row.find(isFilled)!.trim())),
    table(rows.slice(titles.length), keeps),
  ]);
}
