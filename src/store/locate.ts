import * as fs from "node:fs";
import { join } from "node:path";
import { statOf } from "../platform/files";
import { tryLock } from "../platform/lock";
import { isInside, realPath } from "../platform/paths";
import { errorCode, PandoError } from "../protocol/errors";
import { storageError } from "./database";
import { APPLICATION_ID } from "./migrations";

const SIDECARS = ["-wal", "-shm", "-journal"];
const IGNORED_IN_GIT = ["pando.db*", "pando-ts.db*", "kb.db*", "pando.log", "locks/", "out/", ".gitignore"];

/**
 * Whether a database is the Go program's. It is judged from its bytes, because even opening it with SQLite can write
 * to it. The table that marks it may still be in its WAL.
 */
export function isGoDatabase(path: string): boolean {
  if (fs.existsSync(`${path}-mw`)) return true;
  if (!statOf(path)) return false;
  const header = readStart(path, 72);
  if (header.length === 72 && header.readUInt32BE(68) === APPLICATION_ID) return false;
  return [path, `${path}-wal`].some((file) => {
    const start = statOf(file) && readStart(file, 1 << 20);
    return start?.includes("CREATE TABLE goose_db_version") && !start.includes("CREATE INDEX sessions_by_use");
  });
}

function readStart(path: string, length: number): Buffer {
  const fd = fs.openSync(path, "r");
  try {
    const buffer = Buffer.alloc(length);
    return buffer.subarray(0, fs.readSync(fd, buffer, 0, length, 0));
  } finally {
    fs.closeSync(fd);
  }
}

/** Closing any descriptor of a file drops all of the process's locks on it, so a file in use is not inspected again. */
const inUse = new Set<string>();

/** Prepares the data directory and returns the path of our database in it. */
export function locateDatabase(root: string, directory: string): string {
  try {
    prepareDirectory(root, directory);
    const [usual, beside] = [join(directory, "pando.db"), join(directory, "pando-ts.db")];
    const path = fs.existsSync(beside) || (!inUse.has(usual) && isGoDatabase(usual)) ? beside : usual;
    const old = join(root, ".pando", "pando.db");
    if (fs.existsSync(old) && realPath(old) !== realPath(usual) && !isGoDatabase(old)) moveOld(old, path, directory);
    inUse.add(path);
    return path;
  } catch (error) {
    throw storageError(directory, error);
  }
}

/** Makes the data directory, which keeps itself out of git. */
export function prepareDirectory(root: string, directory: string): void {
  const ignoreFile = join(directory, ".gitignore");
  if (fs.existsSync(ignoreFile)) return;
  fs.mkdirSync(join(directory, ".."), { recursive: true });
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  const holdsUsersFiles = isInside(directory, join(root, ".pando"));
  try {
    fs.writeFileSync(ignoreFile, `${(holdsUsersFiles ? IGNORED_IN_GIT : ["*"]).join("\n")}\n`, { flag: "wx" });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** Moves a database from the old path to the current one or, if that is taken, to a backup. Nothing is overwritten. */
function moveOld(old: string, current: string, directory: string): void {
  using lock = tryLock(join(directory, "locks", "move"), 15_000);
  if (!lock) throw new PandoError("busy", `Another Pando is moving ${old}. Try again when it is done.`);
  if (!fs.existsSync(old)) return;
  const target = fs.existsSync(current) ? join(directory, `pando.db.backup-${Date.now()}`) : current;
  // The main file goes last: until it has moved, the next start takes up the work again.
  for (const suffix of [...SIDECARS, ""].filter((suffix) => fs.existsSync(old + suffix))) {
    try {
      fs.renameSync(old + suffix, target + suffix);
    } catch (error) {
      if (errorCode(error) !== "EXDEV") throw error;
      fs.copyFileSync(old + suffix, `${target}.part`);
      fs.renameSync(`${target}.part`, target + suffix);
      fs.rmSync(old + suffix);
    }
  }
}
