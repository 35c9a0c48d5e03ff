import { writeSync } from "node:fs";
import type { Client } from "../client/client";
import { serveClient } from "../client/serve";
import { abortable, within } from "../platform/async";
import { tryLock } from "../platform/lock";
import { listenForChannels } from "./channel";
import { HOST_SAYS } from "./connect";

/** How long a new host waits for the process that started it. */
const FIRST_CONNECTION_MS = 10_000;
const CHECK_EVERY_MS = 1000;

/** Makes the client that one connection talks to. `closed` aborts when that connection has gone. */
export type ClientFor = (closed: AbortSignal) => Client;

/** Serves the protocol at a path from `socketPath`. `onChange` gets the number of connections. */
export function serveAt(socket: string, clientFor: ClientFor, onChange?: (connections: number) => void): Disposable {
  let connections = 0;
  return listenForChannels(socket, (channel) => {
    const closed = new AbortController();
    const served = serveClient(clientFor(closed.signal), channel.send);
    channel.onLine = (line) => void served.receive(line);
    onChange?.(++connections);
    void channel.closed.then(() => {
      served[Symbol.dispose]();
      closed.abort();
      onChange?.(--connections);
    });
  });
}

export interface Hosted {
  clientFor: ClientFor;
  /** Whether there is work that must go on with nobody connected. */
  busy(): boolean;
}

export interface HostOptions {
  socket: string;
  /** The file whose lock makes this the only host. */
  lock: string;
  /** How long it stays with no connection and no work. */
  idleMs: number;
  signal: AbortSignal;
  /** Runs under the lock. What it returns is disposed, still under the lock, after the socket has closed. */
  open(): Promise<Hosted & Partial<AsyncDisposable>>;
}

/** The life of a process that `connectToHost` started. Returns when it has been idle, or `signal` aborts. */
export async function runHost({ socket, lock, idleMs, signal, open }: HostOptions): Promise<void> {
  using held = tryLock(lock);
  if (!held) return say(HOST_SAYS.taken);
  const hosted = await open();
  try {
    let connections = 0;
    let stayUntil = Date.now() + Math.max(idleMs, FIRST_CONNECTION_MS);
    let changed = Promise.withResolvers<void>();
    using _listener = serveAt(socket, hosted.clientFor, (count) => {
      [connections, stayUntil] = [count, Date.now() + idleMs];
      changed.resolve();
    });
    say(HOST_SAYS.ready);
    while (!signal.aborted) {
      if (connections || hosted.busy()) stayUntil = Date.now() + idleMs;
      else if (Date.now() >= stayUntil) return;
      await within(CHECK_EVERY_MS, abortable(changed.promise, signal)).catch(() => {});
      changed = Promise.withResolvers<void>();
    }
  } finally {
    await hosted[Symbol.asyncDispose]?.();
  }
}

function say(text: string): void {
  try {
    writeSync(1, text);
  } catch {
    // Whoever started it has gone; others may still come.
  }
}
