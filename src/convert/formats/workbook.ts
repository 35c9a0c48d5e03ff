import { zipSync } from "fflate";
import { type CellObject, read, set_cptable, utils, type WorkBook } from "xlsx";
import { hasStream, type Progress, signatureOf, type Source } from "../format";
import { unreadable } from "../limits";
import { blocks, escapeInline, heading, link, squeeze } from "../markdown";
import { showNumber } from "../office/number-format";
import { sheet } from "../table";
import { Package } from "../zip";

const MOST_XML_BYTES = 70e6;
const LAST_ROW = 2 ** 20;
const LAST_COLUMN = 2 ** 14;
const MOST_LINKED_CELLS = 10_000;
const LINK_RANGE = /(<(?:\w+:)?hyperlink\s[^<>]*?\bref=["'])([\w$]+):([\w$]+)/g;

/** The library makes a cell for each that a link covers, so one over whole columns is left on its first cell. */
function narrowLinks(part: Uint8Array): Uint8Array {
  const bytes = Buffer.from(part.buffer, part.byteOffset, part.length);
  if (!bytes.includes("hyperlinks")) return part;
  const narrow = (whole: string, start: string, first: string, last: string) => {
    const { s, e } = utils.decode_range(`${first}:${last}`);
    return (e.r - s.r + 1) * (e.c - s.c + 1) > MOST_LINKED_CELLS ? start + first : whole;
  };
  return Buffer.from(bytes.toString("latin1").replace(LINK_RANGE, narrow), "latin1");
}

function repack(bytes: Uint8Array): Uint8Array {
  const parts = Object.entries(new Package(bytes, MOST_XML_BYTES).parts);
  return zipSync(Object.fromEntries(parts.map(([name, part]) => [name, narrowLinks(part)])), { level: 0 });
}

function open(bytes: Uint8Array): WorkBook {
  // The library would unpack without limit, so it gets a package that has been unpacked already.
  const data = signatureOf(bytes) === "zip" ? repack(bytes) : bytes;
  try {
    return read(Buffer.from(data.buffer, data.byteOffset, data.length), {
      dense: true,
      cellNF: true,
      cellText: false,
      cellHTML: false,
      sheetStubs: true,
    });
  } catch (error) {
    throw /password|encrypt/i.test(String(error))
      ? unreadable("is encrypted. Save a copy without its password.")
      : error;
  }
}

const ERRORS: Record<number, string> = {
  0: "#NULL!",
  7: "#DIV/0!",
  15: "#VALUE!",
  23: "#REF!",
  29: "#NAME?",
  36: "#NUM!",
  42: "#N/A",
};

function shown({ t: type, v: value, f: formula, z: format }: CellObject, date1904: boolean): string {
  // A program that writes a formula does not always store its result.
  if (type === "z" || value === undefined) return formula ? `=${formula}` : "";
  if (type === "n") return showNumber(value as number, format, date1904);
  return type === "e"
    ? (ERRORS[value as number] ?? "#ERROR")
    : type === "b"
      ? String(value).toUpperCase()
      : String(value);
}

export async function toMarkdown({ bytes }: Source, progress: Progress): Promise<string> {
  // Excel 95 wrote in the code page of its country. The tables for those are large, and later files need none.
  if (signatureOf(bytes) === "ole" && !hasStream(bytes, "Workbook"))
    set_cptable(await import("xlsx/dist/cpexcel.full.mjs"));
  const book = open(bytes);
  const date1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const cellText = (cell: CellObject | undefined) => {
    if (!cell) return "";
    const text = shown(cell, date1904);
    const url = cell.l?.Target.startsWith("#") || cell.l?.Target === text ? undefined : cell.l?.Target;
    const comment = cell.c?.map(({ t: note }) => squeeze(note ?? "")).join(" ");
    return link(text, url) + (comment ? ` (comment: ${comment})` : "");
  };
  return blocks(
    book.SheetNames.flatMap((name, at) => {
      const cells = book.Sheets[name];
      if (!cells) throw new Error(`the sheet ${name} cannot be read`);
      const rows = (cells["!data"] as CellObject[][] | undefined) ?? [];
      if (rows.length > LAST_ROW || rows.some((row) => row.length > LAST_COLUMN))
        throw new Error(`the sheet ${name} has a cell beyond its edge`);
      const grid = rows.map((row) => row.map(cellText));
      // A merged title says nothing about the columns below it, so only merges beside other cells count.
      const merges = (cells["!merges"] ?? []).filter(({ s: { r, c }, e }) => grid[r]?.[e.c + 1] || grid[r]?.[c - 1]);
      const isMerged = (column: number) => merges.some(({ s, e }) => s.c < column && column <= e.c);
      progress(at + 1, book.SheetNames.length);
      return [
        heading(2, escapeInline(name) + (book.Workbook?.Sheets?.[at]?.Hidden ? " (hidden)" : "")),
        sheet(grid, isMerged),
      ];
    }),
  );
}
