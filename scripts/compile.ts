import { mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import solidPlugin from "@opentui/solid/bun-plugin";
import { buildWeb } from "./build-web";
import { recordProfiles } from "./profile";

export interface CompileOptions {
  outfile: string;
  /** Another platform than this machine's. */
  target?: Bun.Build.CompileTarget;
  /** Where releases are published. Only a binary that has one looks for updates by itself. */
  releaseUrl?: string;
}

/** Compiles one binary, and returns the files that went into it. A first one, for this machine, is only profiled. */
export async function compile(options: CompileOptions): Promise<string[]> {
  // Not in the temporary folder, which may forbid running programs.
  const scratch = resolve(mkdtempSync("node_modules/.pando-profile-"));
  try {
    const outfile = join(scratch, "pando");
    await bundle({ outfile, releaseUrl: options.releaseUrl }, []);
    return await bundle(options, await recordProfiles(outfile, scratch));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function bundle({ outfile, target, releaseUrl = "" }: CompileOptions, profiles: string[]): Promise<string[]> {
  const webSources = await buildWeb();
  const { metafile } = await Bun.build({
    entrypoints: ["src/main.ts", "src/convert/worker.ts"],
    target: "bun",
    // Bytecode with splitting means that a start parses nothing and loads only the chunks that it imports.
    format: "esm",
    splitting: true,
    bytecode: true,
    minify: true,
    metafile: true,
    plugins: [solidPlugin],
    define: {
      "process.env.OPENTUI_LIBC": JSON.stringify(target?.endsWith("-musl") ? "musl" : "glibc"),
      "process.env.PANDO_BUILT_RELEASE_URL": JSON.stringify(releaseUrl),
      "process.env.PANDO_BUILT_TELEMETRY_ENDPOINT": JSON.stringify(process.env.PANDO_BUILT_TELEMETRY_ENDPOINT ?? ""),
      "process.env.PANDO_BUILT_TELEMETRY_TOKEN": JSON.stringify(process.env.PANDO_BUILT_TELEMETRY_TOKEN ?? ""),
    },
    compile: {
      outfile,
      ...(target && { target }),
      assets: ["./dist-web"],
      bytecodeOrder: profiles.length ? profiles : undefined,
      // Only really hot code is compiled to machine code. For the rest that costs more time at the start, and memory
      // in a long session (some 10 MB at 40), than it saves.
      jitPolicy: 150,
      // A third smaller, but experimental: so only on the platform on which the tests run.
      ...(profiles.length > 0 &&
        (target ?? `bun-${process.platform}-${process.arch}`) === "bun-linux-x64" && { trim: true }),
      // Otherwise the binary would run the bunfig.toml and read the .env of whatever folder it starts in.
      autoloadDotenv: false,
      autoloadBunfig: false,
    },
  });
  return [...Object.keys(metafile!.inputs), ...webSources];
}
