import { parseArgs } from "node:util";
import { version } from "./package.json";
import { compile } from "./scripts/compile";
import { release } from "./scripts/release";
import { PLATFORMS } from "./src/cli/release/layout";

const { values } = parseArgs({
  options: {
    release: { type: "boolean" },
    platform: { type: "string", multiple: true },
    "release-url": { type: "string" },
    out: { type: "string" },
  },
});
const unknown = values.platform?.find((name) => !PLATFORMS.some((platform) => platform === name));
if (unknown) throw new Error(`There is no platform ${unknown}. The platforms are ${PLATFORMS.join(", ")}.`);
if (values.platform && !values.release) throw new Error("--platform needs --release.");

process.chdir(import.meta.dir);

if (values.release) {
  const platforms = PLATFORMS.filter((platform) => values.platform?.includes(platform) ?? true);
  await release(platforms, values.out ?? "dist/release", values["release-url"]);
} else {
  const outfile = values.out ?? "dist/pando";
  await compile({ outfile, releaseUrl: values["release-url"] });
  console.error(`Built ${outfile} ${version}`);
}
