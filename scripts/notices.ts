import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const RUNTIME = `Bun ${Bun.version} (MIT), https://bun.com
The binary holds the Bun runtime, which links JavaScriptCore and WebKit (LGPL-2) and other libraries. Their licences, and
how to relink with another build of them, are at https://bun.com/docs/project/license`;

const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party|authors|patents)/i;

/** The licences of the packages that these files, which went into a binary, belong to. */
export function thirdPartyNotices(files: string[]): string {
  const folders = new Set(
    files.flatMap((file) => file.replaceAll("\\", "/").match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const notices = [...folders].map((folder) => {
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as {
      name: string;
      version: string;
      license?: string;
    };
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
      .map(({ name }) => readFileSync(join(folder, name), "utf8").trim());
    return [`${manifest.name} ${manifest.version} (${manifest.license ?? "see below"})`, ...texts].join("\n\n");
  });
  return `${["Pando includes the following software.", RUNTIME, ...new Set(notices.sort())].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}
