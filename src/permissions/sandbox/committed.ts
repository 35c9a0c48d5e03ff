import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { statOf } from "../../platform/files";
import { ancestors } from "../../platform/paths";

const MOST_BYTES = 1_000_000;

/** The index of the repository or linked worktree that holds a file. */
function indexOf(file: string): string | undefined {
  const git = ancestors(dirname(file))
    .map((folder) => join(folder, ".git"))
    .find(statOf);
  const elsewhere = git && statOf(git)?.isFile() && readFileSync(git, "utf8").match(/^gitdir: (.+)/)?.[1];
  return git && join(elsewhere ? resolve(dirname(git), elsewhere) : git, "index");
}

/**
 * Those of the files whose content git holds already. The index is searched for each one's hash: asking git would run
 * what its settings name, and would believe flags that a confined command can set. The hash cannot be forged unread.
 */
export function committed(files: string[]): string[] {
  const indexes = new Map<string, Buffer>();
  return files.filter((file) => {
    try {
      const stat = statOf(file);
      const index = stat?.isFile() && stat.size <= MOST_BYTES && indexOf(file);
      if (!index || !statOf(index)?.isFile()) return false;
      const content = readFileSync(file);
      const entries = indexes.getOrInsertComputed(index, (path) => readFileSync(path));
      return (["sha1", "sha256"] as const).some((kind) =>
        entries.includes(new Bun.CryptoHasher(kind).update(`blob ${content.length}\0`).update(content).digest()),
      );
    } catch {
      return false;
    }
  });
}
