import { zipSync } from "fflate";
import { type CellObject, read, set_cptable, type WorkBook } from "xlsx";
import { hasStream, type Progress, signatureOf, type Source } from "../format";
import { unreadable } from "../limits";
import { blocks, escapeInline, heading, link, squeeze } from "../markdown";
import { showNumber } from "../office/number-format";
import { sheet } from "../table";
import { Package } from "../zip";

const MOST_XML_BYTES = 70e6;

function open(bytes: Uint8Array): WorkBook {
  // The library would unpack without limit, so it gets a package that has been unpacked already.
  const data = signatureOf(bytes) === "zip" ? zipSync(new Package(bytes, MOST_XML_BYTES).parts, { level: 0 }) : bytes;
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
      const grid = (cells["!data"] as CellObject[][] | undefined)?.map((row) => row.map(cellText)) ?? [];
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
