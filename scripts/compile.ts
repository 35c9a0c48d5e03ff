import solidPlugin from "@opentui/solid/bun-plugin";
import { buildWeb } from "./build-web";

export interface CompileOptions {
  outfile: string;
  /** Another platform than this machine's. */
  target?: Bun.Build.CompileTarget;
  /** Where releases are published. Only a binary that has one looks for updates by itself. */
  releaseUrl?: string;
}

/** Compiles one binary, and returns the files that went into it. */
export async function compile({ outfile, target, releaseUrl = "" }: CompileOptions): Promise<string[]> {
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
      "process.env.OPENTUI_LIBC": '"glibc"',
      "process.env.PANDO_BUILT_RELEASE_URL": JSON.stringify(releaseUrl),
      "process.env.PANDO_BUILT_TELEMETRY_ENDPOINT": JSON.stringify(process.env.PANDO_BUILT_TELEMETRY_ENDPOINT ?? ""),
      "process.env.PANDO_BUILT_TELEMETRY_TOKEN": JSON.stringify(process.env.PANDO_BUILT_TELEMETRY_TOKEN ?? ""),
    },
    // Otherwise the binary would run the bunfig.toml and read the .env of whatever folder it starts in.
    compile: {
      outfile,
      ...(target && { target }),
      assets: ["./dist-web"],
      autoloadDotenv: false,
      autoloadBunfig: false,
    },
  });
  return [...Object.keys(metafile!.inputs), ...webSources];
}
