import { isUtf8 } from "node:buffer";

const SAMPLE_BYTES = 50_000;

/** The text of a file. `declared` is the encoding that a header or the file itself names. */
export async function decode(bytes: Uint8Array, declared?: string): Promise<string> {
  // A file saved again as UTF-8 often keeps its old declaration, and other encodings are hardly ever valid UTF-8.
  if (isUtf8(bytes) && bytes[1] !== 0) return new TextDecoder().decode(bytes);
  // The detector is slow, and learns nothing from a long stretch of ASCII.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 127 || !byte) - 1000);
  const label = declared ?? (await import("chardet")).detect(bytes.subarray(start, start + SAMPLE_BYTES));
  return new TextDecoder((label ?? undefined) as Bun.Encoding | undefined).decode(bytes);
}

/** The encoding that a `Content-Type`, a `<meta>` or an XML declaration names. Unicode shows in the bytes themselves. */
export const declaredEncoding = (text: string | undefined): string | undefined =>
  /(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)/i.exec(text ?? "")?.[1];

export const head = (bytes: Uint8Array, length = 4096): string =>
  Buffer.from(bytes.subarray(0, length)).toString("latin1");

/** The text of HTML or XML. */
export const decodeMarkup = (bytes: Uint8Array, contentType?: string): Promise<string> =>
  decode(bytes, declaredEncoding(contentType) ?? declaredEncoding(head(bytes)));
