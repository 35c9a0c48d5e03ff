import { Database } from "bun:sqlite";
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, PandoError } from "../protocol/errors";

// A lock is an open transaction on an empty SQLite file. That is the operating system's file lock on every platform:
// it goes with its process however that ends, and needs neither process ids nor heartbeats.

function attempt(path: string, sql: string): Database | undefined {
  const db = new Database(path);
  try {
    db.run(sql);
    return db;
  } catch (error) {
    db.close();
    if (errorCode(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Takes the lock, blocking for at most `patienceMs`. Undefined if someone else, also in this process, holds it. */
export function tryLock(path: string, patienceMs = 0): Disposable | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const db = attempt(path, `PRAGMA busy_timeout = ${patienceMs}; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE`);
  return db && { [Symbol.dispose]: () => db.close() };
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const db = attempt(path, "PRAGMA schema_version");
  db?.close();
  return !db;
}

export async function withLock<T>(path: string, work: () => T | Promise<T>, limitMs = 30_000): Promise<T> {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await Bun.sleep(5 + Math.random() * 20)) {
    using lock = tryLock(path);
    if (lock) return await work();
  }
  throw new PandoError(
    "busy",
    `Another Pando process has held ${path} for ${limitMs / 1000} s. Try again when it is done.`,
  );
}
