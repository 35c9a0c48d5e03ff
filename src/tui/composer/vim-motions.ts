/** Vim's motions and text objects, as pure functions of a text and an index into it. */

export interface Move {
  to: number;
  /** An operator takes whole lines, or the character at the far end too. */
  takes?: "lines" | "end";
}

export interface Range {
  start: number;
  end: number;
  lines?: boolean;
}

let segmenter: Intl.Segmenter | undefined;
const graphemeAt = (text: string, at: number) => (segmenter ??= new Intl.Segmenter()).segment(text).containing(at);

export const after = (text: string, at: number): number => {
  const found = graphemeAt(text, at);
  return found ? found.index + found.segment.length : text.length;
};
export const before = (text: string, at: number): number => graphemeAt(text, at - 1)?.index ?? 0;

export const lineStart = (text: string, at: number): number => (at ? text.lastIndexOf("\n", at - 1) + 1 : 0);
export const lineEnd = (text: string, at: number): number => {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
};
export const firstWord = (text: string, at: number): number =>
  skip(text, lineStart(text, at), 1, (char) => /[ \t]/.test(char));

function skip(text: string, from: number, step: 1 | -1, test: (char: string) => boolean): number {
  let at = from;
  while (text[at] !== undefined && test(text[at]!)) at += step;
  return at;
}

const isSpace = (char: string): boolean => /\s/.test(char);

/** A test for characters of the same kind: spaces, word characters or punctuation. A `big` word joins the last two. */
function like(sample: string | undefined, big: boolean): (char: string) => boolean {
  const kind = (char = " ") => (isSpace(char) ? 0 : big || /[\p{L}\p{N}\p{M}_]/u.test(char) ? 1 : 2);
  return (char) => kind(char) === kind(sample);
}

export const wordEnd = (text: string, at: number, big: boolean): number => skip(text, at, 1, like(text[at], big));

function downBy(text: string, at: number, lines: number): number {
  let start = lineStart(text, at);
  const column = at - start;
  for (; lines > 0 && lineEnd(text, start) < text.length; lines--) start = lineEnd(text, start) + 1;
  for (; lines < 0 && start > 0; lines++) start = lineStart(text, start - 1);
  return Math.min(start + column, lineEnd(text, start));
}

function step(key: string, text: string, at: number): number | undefined {
  if (/^g[eE]$/.test(key))
    return before(text, skip(text, skip(text, at, -1, like(text[at], key === "gE")), -1, isSpace) + 1);
  const big = key < "a";
  switch (key.toLowerCase()) {
    case "w":
      return skip(text, wordEnd(text, at, big), 1, isSpace);
    case "b": {
      const last = skip(text, at - 1, -1, isSpace);
      return last < 0 ? 0 : skip(text, last, -1, like(text[last], big)) + 1;
    }
    case "e":
      return before(text, wordEnd(text, skip(text, after(text, at), 1, isSpace), big));
  }
  if (key === "h") return Math.max(lineStart(text, at), before(text, at));
  if (key === "l" || key === " ") return Math.min(lineEnd(text, at), after(text, at));
  if (key === "{") return text.lastIndexOf("\n\n", at - 2) + 1 && at > 1 ? text.lastIndexOf("\n\n", at - 2) + 1 : 0;
  if (key === "}") return text.indexOf("\n\n", at) + 1 || text.length;
  return undefined;
}

function find(keys: string, text: string, at: number, count: number): Move | undefined {
  const [kind, char] = [keys[0]!, keys.slice(1)];
  const forward = kind > "Z";
  let to = at;
  for (let left = count; left > 0; left--) {
    to = forward ? text.indexOf(char, to + 1) : to ? text.lastIndexOf(char, to - 1) : -1;
    if (to < lineStart(text, at) || to >= lineEnd(text, at)) return undefined;
  }
  if (forward) return { to: kind === "t" ? before(text, to) : to, takes: "end" };
  return { to: kind === "T" ? after(text, to) : to };
}

/** Where `keys` lead. Undefined if they are no motion, or there is no such place. */
export function motion(keys: string, text: string, at: number, given?: number): Move | undefined {
  const count = given ?? 1;
  if (/^[fFtT]./su.test(keys)) return find(keys, text, at, count);
  if (keys === "%") return partner(text, at);
  if (keys === "0") return { to: lineStart(text, at) };
  if (keys === "^") return { to: firstWord(text, at) };
  if (keys === "$") return { to: lineEnd(text, downBy(text, at, count - 1)) };
  if (keys === "_") return { to: firstWord(text, downBy(text, at, count - 1)), takes: "lines" };
  if (keys === "j" || keys === "k") {
    const to = downBy(text, at, keys === "j" ? count : -count);
    return to === at ? undefined : { to, takes: "lines" };
  }
  if (keys === "gg" || keys === "G") {
    return { to: firstWord(text, keys === "G" && !given ? text.length : downBy(text, 0, count - 1)), takes: "lines" };
  }
  let to: number | undefined = at;
  for (let left = count; left > 0 && to !== undefined; left--) to = step(keys, text, to);
  return to === undefined ? undefined : { to, takes: /^g?e$/i.test(keys) ? "end" : undefined };
}

const PAIRS = ["()b", "{}B", "[]", "<>"];

/** The range of a text object such as `iw`, `a"` or `i(`. */
export function textObject([scope, kind = ""]: string, text: string, at: number): Range | undefined {
  const around = scope === "a";
  if (/w/i.test(kind)) {
    const start = skip(text, at, -1, like(text[at], kind === "W")) + 1;
    const end = wordEnd(text, at, kind === "W");
    return { start, end: around ? skip(text, end, 1, (char) => char === " ") : end };
  }
  if (kind === "p") return paragraph(text, at, around);
  const pair = PAIRS.find((each) => each.includes(kind));
  const [open, close] = pair
    ? [
        unmatched(text, text[at] === pair[1] ? at - 1 : at, -1, pair[0]!, pair[1]!),
        unmatched(text, text[at] === pair[0] ? at + 1 : at, 1, pair[1]!, pair[0]!),
      ]
    : /["'`]/.test(kind)
      ? quotes(text, at, kind)
      : [];
  if (open === undefined || close === undefined) return undefined;
  return around ? { start: open, end: close + 1 } : { start: open + 1, end: close };
}

/** The run of blank or of other lines at `at` and, with `around`, the run after it or else the blank one before. */
function paragraph(text: string, at: number, around: boolean): Range {
  const isBlank = (index: number) => firstWord(text, index) === lineEnd(text, index);
  const edge = (from: number, way: 1 | -1): number => {
    let to = lineStart(text, from);
    for (let next = downBy(text, to, way); next !== to && isBlank(next) === isBlank(from); next = downBy(text, to, way))
      to = next;
    return to;
  };
  const [start, end] = [edge(at, -1), edge(at, 1)];
  if (!around) return { start, end, lines: true };
  const isLast = lineEnd(text, end) === text.length;
  return isLast
    ? { start: edge(downBy(text, start, -1), -1), end, lines: true }
    : { start, end: edge(downBy(text, end, 1), 1), lines: true };
}

/** The bracket that matches the first one from `at` to the end of its line. */
function partner(text: string, at: number): Move | undefined {
  const from = skip(text, at, 1, (char) => !"()[]{}\n".includes(char));
  const [open, close] = PAIRS.find((pair) => pair.includes(text[from] ?? "\n")) ?? "";
  if (!open || !close) return undefined;
  const to =
    text[from] === open ? unmatched(text, from + 1, 1, close, open) : unmatched(text, from - 1, -1, open, close);
  return to === undefined ? undefined : { to, takes: "end" };
}

function unmatched(text: string, from: number, way: 1 | -1, wanted: string, other: string): number | undefined {
  let depth = 0;
  const at = skip(text, from, way, (char) => (depth += char === other ? 1 : char === wanted ? -1 : 0) >= 0);
  return text[at] === undefined ? undefined : at;
}

/** The pair of quotes on this line that holds `at`, or else the next. */
function quotes(text: string, at: number, quote: string): number[] {
  const start = lineStart(text, at);
  const pairs = text
    .slice(start, lineEnd(text, at))
    .matchAll(new RegExp(`${quote}(?:\\\\.|[^\\\\${quote}])*${quote}`, "g"));
  const ranges = [...pairs].map((match) => [start + match.index, start + match.index + match[0].length - 1]);
  return ranges.find(([, close]) => close! >= at) ?? [];
}
