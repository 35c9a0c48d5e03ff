import { type Accessor, batch, createEffect, createSignal, onCleanup } from "solid-js";
import { messageOf } from "../../src/protocol/errors";
import { online } from "./connection";

export interface Query<T> {
  /** The last answer. It stays while the next is on its way. */
  data: Accessor<T | undefined>;
  error: Accessor<string | undefined>;
  refresh(): void;
  /** The latest question is still open. */
  pending(): boolean;
  /** Resolves when `data` holds its answer. */
  answered(): Promise<unknown>;
}

/** Asks now, again when a signal that `ask` reads before it awaits changes, and again after a reconnection. */
export function query<T>(ask: () => Promise<T> | undefined, everyMs?: number): Query<T> {
  const [data, setData] = createSignal<T>();
  const [error, setError] = createSignal<string>();
  const [asked, askAgain] = createSignal(undefined, { equals: false });
  let open: Promise<unknown> | undefined;
  createEffect(() => {
    asked();
    if (!online()) return;
    let current = true;
    onCleanup(() => (current = false));
    const settle = (value?: T, problem?: string) =>
      batch(() => {
        if (!current) return;
        open = undefined;
        // An answer that says nothing new leaves the page, and so the focus, as it is.
        if (JSON.stringify(value) !== JSON.stringify(data())) setData(() => value);
        setError(problem);
      });
    open = Promise.resolve(ask()).then(settle, (problem: unknown) => online() && settle(undefined, messageOf(problem)));
  });
  if (everyMs) every(everyMs, askAgain);
  return { data, error, refresh: () => askAgain(), pending: () => open !== undefined, answered: async () => open };
}

/** Repeats something while the page is visible, until its owner is removed. */
export function every(ms: number, action: () => void): void {
  const timer = setInterval(() => document.hidden || action(), ms);
  onCleanup(() => clearInterval(timer));
}

/** Follows `source` once it has rested, so that typing does not ask for each letter. */
export function settled<T>(source: Accessor<T>, ms = 150): Accessor<T> {
  const [value, setValue] = createSignal(source());
  createEffect(() => {
    const next = source();
    const timer = setTimeout(() => setValue(() => next), ms);
    onCleanup(() => clearTimeout(timer));
  });
  return value;
}
