import { isUtf8 } from "node:buffer";

const SAMPLE_BYTES = 100_000;

/** The text of a file. `declared` is the encoding that a header or the file itself names. */
export async function decode(bytes: Uint8Array, declared?: string): Promise<string> {
  // Files are often saved again as UTF-8 under their old declaration, and other encodings are hardly ever valid UTF-8.
  if (isUtf8(bytes) && !/2022/.test(declared ?? "")) return new TextDecoder().decode(bytes);
  const label =
    declared && !/utf/i.test(declared) ? declared : (await import("chardet")).detect(bytes.subarray(0, SAMPLE_BYTES));
  return new TextDecoder((label ?? undefined) as Bun.Encoding | undefined).decode(bytes);
}

/** The encoding that a `Content-Type`, a `<meta>` or an XML declaration names. */
export const declaredEncoding = (text: string | undefined): string | undefined =>
  /(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)/i.exec(text ?? "")?.[1];

export const head = (bytes: Uint8Array, length = 4096): string =>
  Buffer.from(bytes.subarray(0, length)).toString("latin1");

/** The text of HTML or XML. */
export const decodeMarkup = (bytes: Uint8Array, contentType?: string): Promise<string> =>
  decode(bytes, declaredEncoding(contentType) ?? declaredEncoding(head(bytes)));
