import { extname } from "node:path";
import { head } from "./text";

export interface Source {
  bytes: Uint8Array;
  /** Its path, file name or URL: for the extension, and for messages. */
  name: string;
  contentType?: string;
  /** What relative links are resolved against. */
  url?: string;
  /** An extension to go by instead of its name's. */
  format?: string;
}

/** Pages, slides, sheets or chapters. */
export type Progress = (done: number, total: number) => void;

export interface Format {
  name: string;
  description: string;
  extensions: string[];
  contentType: RegExp;
  /** It is no text, so it can be read only through conversion. */
  binary?: true;
  /** Past this size, its conversion would take too much memory. */
  mostBytes?: number;
  load(): Promise<{ toMarkdown(source: Source, progress: Progress): Promise<string> }>;
}

export const FORMATS: Format[] = [
  {
    name: "html",
    description: "web page",
    extensions: ["html", "htm", "xhtml"],
    contentType: /html/,
    mostBytes: 10e6,
    load: () => import("./formats/html"),
  },
];

/** In lower case, without the dot. */
export const extensionOf = (name: string): string =>
  extname(/^https?:\/\//i.test(name) ? (URL.parse(name)?.pathname ?? "") : name)
    .slice(1)
    .toLowerCase();

/** The format that a name or content type promises. */
export function formatOf(name: string, contentType?: string): Format | undefined {
  const extension = extensionOf(name);
  return (
    FORMATS.find((format) => contentType && format.contentType.test(contentType.toLowerCase())) ??
    FORMATS.find((format) => format.extensions.includes(extension))
  );
}

/** The kind of binary file that the first bytes show. */
export function signatureOf(bytes: Uint8Array): "pdf" | "zip" | "ole" | undefined {
  const start = head(bytes, 1024);
  if (start.startsWith("PK\x03\x04")) return "zip";
  if (start.startsWith("\xd0\xcf\x11\xe0")) return "ole";
  return /^\s*(\xef\xbb\xbf)?%PDF-\d|^[^<]*\n%PDF-\d\.\d\s/.test(start) ? "pdf" : undefined;
}
