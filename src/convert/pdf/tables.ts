import { type Line, type Piece, widthOf } from "./pieces";

interface Column {
  left: number;
  right: number;
}

/** Each cell as the lines that it holds. */
export type Grid = Piece[][][];

/** In ems, from baseline to baseline. */
const MOST_ROW_GAP = 3.6;

const overlaps = (column: Column, cell: Piece): boolean => cell.left < column.right - 1 && cell.right > column.left + 1;
const isNumber = (text: string): boolean => /^[^\p{L}]*\d[^\p{L}]*$/u.test(text);
const hasCells = (line: Line): boolean => line.cells.length > 1 && !line.mono && !/(\. ?){5}/.test(line.text);

/** The fullest rows set the columns. A cell that reaches over several is merged, and does not join them. */
function columnsOf(lines: Line[]): Column[] {
  const columns: Column[] = [];
  for (const { cells } of lines.filter(hasCells).sort((a, b) => b.cells.length - a.cells.length)) {
    for (const cell of cells) {
      const [column, second] = columns.filter((each) => overlaps(each, cell));
      if (!column) columns.push({ left: cell.left, right: cell.right });
      else if (!second)
        Object.assign(column, { left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) });
    }
  }
  columns.sort((a, b) => a.left - b.left);
  // A heading set left over numbers set right need not overlap them.
  const usedBy = (column: Column) =>
    lines.filter((line) => hasCells(line) && line.cells.some((cell) => overlaps(column, cell)));
  const header = lines.find(hasCells)!;
  for (let at = columns.length - 2; at >= 0; at--) {
    const [a, b] = [usedBy(columns[at]!), usedBy(columns[at + 1]!)];
    const onlyHeads = (one: Line[], other: Line[]) => one.length === 1 && one[0] === header && !other.includes(header);
    if (at + 1 < columns.length && (onlyHeads(a, b) || (at > 0 && onlyHeads(b, a))))
      columns.splice(at, 2, { left: columns[at]!.left, right: columns[at + 1]!.right });
  }
  return columns;
}

/** Lines that are closer together than the table's rows belong to one row, unless they read as rows of their own. */
function gridOf(lines: Line[], columns: Column[]): Grid {
  const gaps = lines.slice(1).map((line, at) => line.y - lines[at]!.y);
  const widest = gaps.toSorted((a, b) => b - a);
  const grid: Grid = [];
  for (const [at, line] of lines.entries()) {
    const cells: Piece[][] = columns.map(() => []);
    for (const cell of line.cells)
      cells[
        Math.max(
          0,
          columns.findIndex((column) => cell.left < column.right - 1),
        )
      ]!.push(cell);
    const row = grid.at(-1);
    const under = cells.flatMap(([cell], column) =>
      cell && row?.[column]!.length ? [[row[column]!.at(-1)!, cell] as const] : [],
    );
    const runsOn = under.some(
      ([above, { text }]) => /^\p{Ll}/u.test(text) && (widthOf(above) > 6 * line.size || under.length < columns.length),
    );
    const repeats =
      under.some((pair) => pair.every(({ text }) => isNumber(text))) || (under.length === columns.length && !runsOn);
    // The widest gap may be the header's own.
    const rowGap = widest[gaps.length > 3 && !runsOn ? 1 : 0]!;
    const gap = gaps[at - 1]!;
    const tight = gap < rowGap - 0.15 * line.size && gap < 1.5 * line.size;
    const wraps = !cells[0]!.length && runsOn && gap < 1.35 * line.size && under.length === line.cells.length;
    if (row && !repeats && (tight || wraps)) cells.forEach((cell, column) => row[column]!.push(...cell));
    else grid.push(cells);
  }
  return grid;
}

/** The table that starts at a line, if one does, and the index of the line after it. */
export function tableAt(lines: Line[], start: number): { grid: Grid; end: number } | undefined {
  const first = lines[start]!;
  if (!hasCells(first)) return undefined;
  let [end, fullest] = [start + 1, first];
  for (let at = start + 1; at < lines.length; at++) {
    const [line, above] = [lines[at]!, lines[at - 1]!];
    const gap = line.y - above.y;
    const usual = at > start + 2 ? (above.y - first.y) / (at - 1 - start) : Infinity;
    if (gap > MOST_ROW_GAP * line.size || (gap > 2.2 * usual && gap > 2.4 * line.size) || line.size > 1.2 * first.size)
      break;
    if (hasCells(line)) {
      end = at + 1;
      if (line.cells.length > fullest.cells.length) fullest = line;
      continue;
    }
    // A line of one piece is part of the table while it keeps to one column.
    if (fullest.cells.filter((cell) => overlaps(cell, line)).length > 1) break;
    if (end === at && gap < 1.35 * line.size && (line.left > fullest.cells[0]!.right || /^\p{Ll}/u.test(line.text)))
      end = at + 1;
  }
  const body = lines.slice(start, end);
  const rows = body.filter(hasCells);
  if (rows.length < 2) return undefined;
  const columns = columnsOf(body);
  const cells = rows.flatMap((line) => line.cells);
  const spanning = cells.filter((cell) => columns.filter((column) => overlaps(column, cell)).length > 1).length;
  const crowded = rows.filter((line) =>
    columns.some((column) => line.cells.filter((cell) => overlaps(column, cell)).length > 1),
  ).length;
  if (columns.length < 2 || (spanning + crowded) * 5 > cells.length) return undefined;
  const numbers = cells.filter((cell) => overlaps(columns[0]!, cell)).map(({ text }) => Number(text));
  const isList =
    columns.length === 2 &&
    numbers[0]! < 100 &&
    numbers.every((number, at) => number === numbers[0]! + at) &&
    columns[1]!.left - columns[0]!.right < 2 * first.size;
  if (isList) return undefined;
  const grid = gridOf(body, columns);
  return grid.length > 1 && (columns.length > 2 || rows.length > 2) ? { grid, end } : undefined;
}
