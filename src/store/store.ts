import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isBusy, type SessionState } from "../client/state";
import { contentHash, randomId } from "../platform/ids";
import { isLocked, tryLock } from "../platform/lock";
import { PandoError } from "../protocol/errors";
import { EVENT_VERSION, type EventBody, type SessionEvent } from "../protocol/events";
import type { SessionInfo } from "../protocol/session";
import { openDatabase, storageError } from "./database";
import { MIGRATIONS } from "./migrations";

/** Long enough to outlast another process that is only looking at the lease. */
const LEASE_PATIENCE_MS = 50;

const SELECT_INFO = "SELECT *, (SELECT coalesce(max(seq), 0) FROM events WHERE session = id) AS seq FROM sessions";

type EventRow = { seq: number; at: number; body: string };

/** The sessions of one project. Events are the truth; a session's row is a summary of them, kept for lists. */
export class Store implements Disposable {
  readonly db: Database;

  constructor(readonly path: string) {
    this.db = openDatabase(path, MIGRATIONS);
  }

  /** Runs `work` as one transaction. */
  write<T>(work: () => T): T {
    try {
      return this.db.transaction(work).immediate();
    } catch (error) {
      throw storageError(this.path, error);
    }
  }

  create(parent: string | null = null, id = randomId(), at = Date.now()): string {
    this.write(() =>
      this.db.query("INSERT INTO sessions VALUES (?1, ?2, '', 'native', NULL, 'idle', ?3, ?3)").run(id, parent, at),
    );
    return id;
  }

  /** Adds an event at the end of a session's log, whichever process wrote the one before. Call it inside `write`. */
  append(session: string, body: EventBody, at = Date.now()): SessionEvent {
    const { seq } = this.db
      .query<{ seq: number }, [string]>("SELECT coalesce(max(seq), 0) + 1 AS seq FROM events WHERE session = ?")
      .get(session)!;
    this.db
      .query("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)")
      .run(session, seq, at, EVENT_VERSION, body.type, JSON.stringify(body));
    return { ...body, seq, at };
  }

  summarise(session: string, { config, status }: SessionState, at = Date.now()): void {
    const { title = "", runtime = "native", model = null } = config;
    this.db
      .query("UPDATE sessions SET title = ?, runtime = ?, model = ?, status = ?, updatedAt = ? WHERE id = ?")
      .run(title, runtime, model, status, at, session);
  }

  read(session: string, afterSeq = 0, limit = -1): SessionEvent[] {
    try {
      return this.db
        .query<EventRow, [string, number, number]>(
          "SELECT seq, at, body FROM events WHERE session = ? AND seq > ? ORDER BY seq LIMIT ?",
        )
        .all(session, afterSeq, limit)
        .map(({ seq, at, body }) => Object.assign(JSON.parse(body) as EventBody, { seq, at }));
    } catch (error) {
      throw storageError(this.path, error);
    }
  }

  has(id: string): boolean {
    return this.db.query("SELECT 1 FROM sessions WHERE id = ?").get(id) !== null;
  }

  /** Finds a session by its id, or by a start of it that no other shares. */
  get(id: string): SessionInfo {
    const rows = this.db
      .query<SessionInfo, [string]>(`${SELECT_INFO} WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 2`)
      .all(id);
    const [row] = rows;
    if (row && id && (row.id === id || rows.length === 1)) return this.withTrueStatus(row);
    const problem = row ? `Several sessions start with "${id}"` : `There is no session "${id}" in this project`;
    throw new PandoError("not_found", `${problem}. "pando sessions list" shows their ids.`);
  }

  list(options: { parent?: string; search?: string; limit: number; offset: number }): SessionInfo[] {
    return this.db
      .query<SessionInfo, [string | null, string, number, number]>(
        `${SELECT_INFO} WHERE parent IS ?1 AND (?2 = '' OR instr(lower(title), lower(?2)) OR EXISTS (
           SELECT 1 FROM events, json_each(body, '$.parts') AS part
           WHERE session = sessions.id AND events.type IN ('user', 'assistant')
             AND instr(lower(part.value ->> 'text'), lower(?2))))
         ORDER BY updatedAt DESC, rowid DESC LIMIT ?3 OFFSET ?4`,
      )
      .all(options.parent ?? null, options.search ?? "", options.limit, options.offset)
      .map((row) => this.withTrueStatus(row));
  }

  /** A session and all below it. */
  family(session: string): string[] {
    return this.db
      .query<{ id: string }, [string]>(
        `WITH RECURSIVE family(id) AS (VALUES (?) UNION SELECT sessions.id FROM sessions JOIN family ON parent = family.id)
         SELECT id FROM family`,
      )
      .all(session)
      .map((row) => row.id);
  }

  fork(session: string, throughSeq = Number.MAX_SAFE_INTEGER): string {
    return this.write(() => {
      const id = this.create();
      this.db
        .query("INSERT INTO events SELECT ?, seq, at, version, type, body FROM events WHERE session = ? AND seq <= ?")
        .run(id, session, throughSeq);
      this.db.query("INSERT INTO blobs SELECT ?, hash, zstd FROM blobs WHERE session = ?").run(id, session);
      return id;
    });
  }

  delete(session: string): void {
    const family = this.family(session);
    this.write(() => this.db.query("DELETE FROM sessions WHERE id = ?").run(session));
    for (const id of family) {
      for (const path of [this.outputDirectory(id), this.leasePath(id)]) rmSync(path, { recursive: true, force: true });
    }
  }

  putBlob(session: string, content: Uint8Array): string {
    const hash = contentHash(content);
    const packed = Bun.zstdCompressSync(content, { level: 1 });
    this.write(() => this.db.query("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)").run(session, hash, packed));
    return hash;
  }

  getBlob(session: string, hash: string): Uint8Array | undefined {
    const row = this.db
      .query<{ zstd: Uint8Array }, [string, string]>("SELECT zstd FROM blobs WHERE session = ? AND hash = ?")
      .get(session, hash);
    return row ? Bun.zstdDecompressSync(row.zstd) : undefined;
  }

  /** Where a session's long tool output is saved. */
  outputDirectory(session: string): string {
    return join(dirname(this.path), "out", encodeURIComponent(session).replaceAll(".", "%2E"));
  }

  /** The right to run turns in a session, until it is disposed or the process ends. */
  lease(session: string): Disposable {
    const lease = tryLock(this.leasePath(session), LEASE_PATIENCE_MS);
    if (lease) return lease;
    throw new PandoError(
      "busy",
      `Session ${session} is running in another Pando process. Wait for it, or stop it there.`,
    );
  }

  isLeased(session: string): boolean {
    return isLocked(this.leasePath(session));
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  private leasePath(session: string): string {
    return join(dirname(this.path), "locks", `${encodeURIComponent(session)}.lock`);
  }

  /** A turn whose process was killed never recorded its end. */
  private withTrueStatus(row: SessionInfo): SessionInfo {
    if (!isBusy(row.status) || this.isLeased(row.id)) return row;
    // It may have ended properly since the row was read.
    const now = this.db.query<SessionInfo, [string]>(`${SELECT_INFO} WHERE id = ?`).get(row.id) ?? row;
    return isBusy(now.status) ? { ...now, status: "interrupted" } : now;
  }
}
