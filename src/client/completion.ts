import fuzzysort from "fuzzysort";

/** The word at the caret that can be completed. `start` and `end` span all of it, with its `@` or `/`. */
export type Completion = { query: string; start: number; end: number } & (
  { kind: "file" | "command" } | { kind: "argument"; command: string }
);

const LONGEST_WORD = 500;

export function completionAt(text: string, caret: number): Completion | undefined {
  const before = text.slice(Math.max(0, caret - LONGEST_WORD), caret);
  const end = caret + /^\S*/.exec(text.slice(caret, caret + LONGEST_WORD))![0].length;
  const file = /(?:^|\s)(@(?:"([^"\n]*)|([^\s"]*)))$/.exec(before);
  if (file) return { kind: "file", query: file[2] ?? file[3]!, start: caret - file[1]!.length, end };
  if (caret > LONGEST_WORD) return undefined;
  const [typed, command = "", argument] = /^\/([^\s/]*)(?: +(\S*))?$/.exec(before) ?? [];
  if (typed === undefined) return undefined;
  if (argument === undefined) return { kind: "command", query: command, start: 0, end };
  return { kind: "argument", command, query: argument, start: caret - argument.length, end };
}

/** A path as it is written in a message. A folder's is left open, so that completion goes on inside it. */
export function mention(path: string): string {
  const quote = /\s/.test(path) ? '"' : "";
  return path.endsWith("/") ? `@${quote}${path}` : `@${quote}${path}${quote} `;
}

/** The items that match loosely, best first; all of them, in order, for an empty query. */
export function rank<T>(query: string, items: readonly T[], ...keys: ((item: T) => string)[]): T[] {
  if (!query.trim()) return [...items];
  // A match in an earlier key beats any in a later one.
  const found = keys.flatMap((key, at) =>
    fuzzysort.go(query, items, { key, limit: items.length, threshold: at ? 0.5 : 0 }).map(({ obj }) => obj),
  );
  return [...new Set(found)];
}
