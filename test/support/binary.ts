import { statSync } from "node:fs";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dir, "../..");

let built: string | undefined;

/** The compiled binary, built again if any source is newer. `PANDO_BINARY` names another one to test. */
export function binary(): string {
  if (process.env.PANDO_BINARY) return process.env.PANDO_BINARY;
  if (built) return built;
  const path = join(REPOSITORY, "dist/pando");
  const changedAt = (file: string) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = ["src", "web", "filters", "."].flatMap((folder) => {
    const cwd = join(REPOSITORY, folder);
    return changedAt(cwd)
      ? [...new Bun.Glob(folder === "." ? "*.{ts,json,lock}" : "**").scanSync({ cwd, absolute: true })]
      : [];
  });
  if (sources.some((file) => changedAt(file) > changedAt(path))) {
    const build = Bun.spawnSync([process.execPath, "build.ts"], { cwd: REPOSITORY });
    if (!build.success) throw new Error(`The build failed:\n${build.stderr}`);
  }
  return (built = path);
}
