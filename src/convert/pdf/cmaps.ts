import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A macro: Adobe's character maps, in base64 by file name. Chinese, Japanese and Korean fonts are unreadable without. */
export function characterMaps(): Record<string, string> {
  const folder = join(dirname(Bun.resolveSync("pdfjs-dist/package.json", import.meta.dir)), "cmaps");
  const names = readdirSync(folder).filter((name) => name.endsWith(".bcmap"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "base64")]));
}
