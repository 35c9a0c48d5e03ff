import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { REPOSITORY } from "./support/binary";

/** From the top down. A folder may import its own row and those below it. */
const LAYERS = [
  ["main.ts"],
  ["cli", "tui", "server", "acp", "mcp-server"],
  ["engine"],
  ["runtimes", "delegation", "commands"],
  ["tools", "permissions", "context", "knowledge"],
  ["llm", "store", "config", "lsp", "mcp", "convert", "filter", "ipc"],
  ["client", "platform"],
  ["protocol"],
];

const layerOf = (path: string) => LAYERS.findIndex((row) => row.includes(path.split("/")[1]!));

const imports = [...new Bun.Glob("{src,web}/**/*.{ts,tsx}").scanSync(REPOSITORY)].flatMap((from) =>
  [...readFileSync(join(REPOSITORY, from), "utf8").matchAll(/(?:\bfrom |\bimport ?\(?|\brequire\()"([^"]+)"/g)].map(
    ([, name]) => ({
      from,
      to: name!.startsWith(".") ? relative(REPOSITORY, join(REPOSITORY, dirname(from), name!)) : name!,
    }),
  ),
);

const breaches = (test: (from: string, to: string) => boolean) =>
  imports.filter(({ from, to }) => test(from, to)).map(({ from, to }) => `${from} -> ${to}`);

test("every source file is in a layer", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(breaches((from) => from.startsWith("src/") && layerOf(from) < 0)).toEqual([]);
});

test("imports point downwards only", () => {
  expect(
    breaches((from, to) => from.startsWith("src/") && to.startsWith("src/") && layerOf(to) < layerOf(from)),
  ).toEqual([]);
});

test("the WebUI imports only the client and the protocol", () => {
  expect(breaches((from, to) => from.startsWith("web/") && /^src\/(?!client|protocol)/.test(to))).toEqual([]);
});

test("the client and the protocol can run in a browser", () => {
  expect(breaches((from, to) => /^src\/(client|protocol)/.test(from) && /^(node:|bun|src\/platform)/.test(to))).toEqual(
    [],
  );
});
