import { posix } from "node:path";
import { unescape } from "node:querystring";
import { unzipSync } from "fflate";
import { megabytes, tooLarge } from "./limits";
import { head } from "./text";
import { parseXml, refuseEntities, type XmlElement } from "./xml";

/** What a package holds besides its text. */
const MEDIA =
  /\.(png|jpe?g|gif|bmp|tiff?|webp|svg|[ew]mf|wdp|mp[34]|m4[av]|mov|avi|wm[av]|wav|[ot]tf|woff2?|odttf|fntdata|pdf|css|js)$|\/(embeddings|printerSettings|pivotCache|media|model)\/|vbaProject|calcChain/i;

export function entryNames(bytes: Uint8Array): string[] {
  const names: string[] = [];
  unzipSync(bytes, { filter: ({ name }) => (names.push(name), false) });
  return names;
}

/** A zip of XML and HTML parts, as Office and EPUB use. */
export class Package {
  readonly parts: Record<string, Uint8Array>;
  private readonly byFoldedName: Map<string, Uint8Array>;

  /** No entry is unpacked beyond the size that it declares, so `mostBytes` holds for a forged one too. */
  constructor(bytes: Uint8Array, mostBytes: number) {
    let total = 0;
    this.parts = unzipSync(bytes, {
      filter({ name, size, originalSize }) {
        if (MEDIA.test(name)) return false;
        if ((total += Math.max(size, originalSize)) > mostBytes)
          throw tooLarge(`unpacks to over ${megabytes(mostBytes)} of text`);
        return true;
      },
    });
    for (const part of Object.values(this.parts)) refuseEntities(head(part));
    this.byFoldedName = new Map(
      Object.entries(this.parts).map(([name, part]) => [name.replaceAll("\\", "/").toLowerCase(), part]),
    );
  }

  get(name: string): Uint8Array | undefined {
    return this.byFoldedName.get(name.toLowerCase());
  }

  xml(name: string | undefined): XmlElement | undefined {
    const part = name && this.get(name);
    return part ? parseXml(part) : undefined;
  }

  require(name: string): Uint8Array {
    const part = this.get(name);
    if (!part) throw new Error(`${name} is missing`);
    return part;
  }
}

/** The name of the part that `target` means in the part `from`. */
export const partName = (from: string, target: string): string =>
  posix.resolve("/", posix.dirname(from), unescape(target.replace(/#.*/, ""))).slice(1);
