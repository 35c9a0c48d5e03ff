import { isUtf8 } from "node:buffer";

/**
 * What an undeclared file may be in: the detector's names, and the decoder's. Latin code pages other than the Western
 * one are left out, as the detector takes a third of Western lists of names for them.
 */
const ENCODINGS: Record<string, string> = {
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  "windows-1252": "windows-1252",
  "windows-1251": "windows-1251",
  "windows-1253": "windows-1253",
  "windows-1255": "windows-1255",
  "windows-1256": "windows-1256",
  "koi8-r": "koi8-r",
  cp932: "shift_jis",
  "euc-jp": "euc-jp",
  gb18030: "gb18030",
  big5: "big5",
  cp949: "euc-kr",
};

const BYTE_ORDER_MARKS: Record<string, string> = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" };

async function detect(bytes: Uint8Array): Promise<string> {
  const { encoding } = (await import("jschardet")).chardet.detect(bytes, { includeEncodings: Object.keys(ENCODINGS) });
  return ENCODINGS[encoding?.toLowerCase() ?? ""] ?? "windows-1252";
}

/** The text of a file. `declared` is the encoding that a header or the file itself names. */
export async function decode(bytes: Uint8Array, declared?: string): Promise<string> {
  // A file saved again as UTF-8 often keeps its old declaration, and other encodings are hardly ever valid UTF-8.
  const label =
    isUtf8(bytes) && bytes[1] !== 0 ? "utf-8" : (BYTE_ORDER_MARKS[head(bytes, 2)] ?? declared ?? (await detect(bytes)));
  return new TextDecoder(label as Bun.Encoding).decode(bytes);
}

/** The encoding that a `Content-Type`, a `<meta>` or an XML declaration names. Unicode shows in the bytes themselves. */
export const declaredEncoding = (text: string | undefined): string | undefined =>
  /(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)/i.exec(text ?? "")?.[1];

export const head = (bytes: Uint8Array, length = 4096): string =>
  Buffer.from(bytes.subarray(0, length)).toString("latin1");

/** The text of HTML or XML. */
export const decodeMarkup = (bytes: Uint8Array, contentType?: string): Promise<string> =>
  decode(bytes, declaredEncoding(contentType) ?? declaredEncoding(head(bytes)));
