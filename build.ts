import solidPlugin from "@opentui/solid/bun-plugin";
import { version } from "./package.json";

process.chdir(import.meta.dir);

await Bun.build({
  entrypoints: ["src/main.ts"],
  target: "bun",
  // Bytecode with splitting means that a start parses nothing and loads only the chunks that it imports.
  format: "esm",
  splitting: true,
  bytecode: true,
  minify: true,
  plugins: [solidPlugin],
  define: { "process.env.OPENTUI_LIBC": '"glibc"' },
  // Otherwise the binary would run the bunfig.toml and read the .env of whatever folder it starts in.
  compile: { outfile: "dist/pando", autoloadDotenv: false, autoloadBunfig: false },
});

console.error(`Built dist/pando ${version}`);
