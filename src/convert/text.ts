import { isUtf8 } from "node:buffer";
import type { Source, Warn } from "./format";

const SAMPLE_BYTES = 50_000;
/** Of 100. Below it, the detector's first choice is often wrong. */
const SURE = 75;

interface Reading extends Pick<Source, "encoding"> {
  warn?: Warn;
}

const decodeAs = (bytes: Uint8Array, label?: string): string =>
  new TextDecoder(label as Bun.Encoding | undefined).decode(bytes);

/** The text of a file. `header` is a `Content-Type`, or the start of a file, that may name an encoding. */
export async function decode(bytes: Uint8Array, header?: string, { encoding, warn }: Reading = {}): Promise<string> {
  // A file saved again as UTF-8 often keeps its old declaration, and other encodings are hardly ever valid UTF-8.
  if (encoding || (isUtf8(bytes) && bytes[1] !== 0)) return decodeAs(bytes, encoding);
  const stated = declaredEncoding(header);
  if (stated) return decodeAs(bytes, stated);
  // The detector is slow, and learns nothing from a long stretch of ASCII.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 127 || !byte) - 1000);
  const [best] = (await import("chardet")).analyse(bytes.subarray(start, start + SAMPLE_BYTES));
  if (!best || best.confidence < SURE)
    warn?.(
      `The encoding is not UTF-8, and ${best?.name ?? "ASCII"} is only a guess, so characters beyond ASCII may be wrong. ` +
        "If they are, save the file as UTF-8, or name its encoding: pando convert --encoding NAME",
    );
  return decodeAs(bytes, best?.name);
}

/** The encoding that a `Content-Type`, a `<meta>` or an XML declaration names. Unicode shows in the bytes themselves. */
const declaredEncoding = (text: string | undefined): string | undefined =>
  /(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?(?!utf|unicode)([\w-]+)/i.exec(text ?? "")?.[1];

export const head = (bytes: Uint8Array, length = 4096): string =>
  Buffer.from(bytes.subarray(0, length)).toString("latin1");

/** The text of HTML or XML. */
export const decodeMarkup = (bytes: Uint8Array, contentType = "", reading?: Reading): Promise<string> =>
  decode(bytes, `${contentType}\n${head(bytes)}`, reading);
