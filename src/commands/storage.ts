import { statOf } from "../platform/files";
import { storageError } from "../store/database";
import type { Store } from "../store/store";

export function compactDatabase({ db, path }: Store): { file: string; before: number; after: number } {
  const size = () => [path, `${path}-wal`].reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0);
  const before = size();
  try {
    db.run("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch (error) {
    throw storageError(path, error);
  }
  return { file: path, before, after: size() };
}

const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(2)} MB`;

export const describeCompaction = ({ before, after }: { before: number; after: number }): string =>
  `The database went from ${megabytes(before)} to ${megabytes(after)}.`;
