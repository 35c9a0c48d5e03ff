import type { DiffRow } from "../../client/diff";
import type { Tone } from "../theme";
import type { Span } from "./label";

const MOST_CHARS = 400;
/** Where less of a line stays, it was rewritten, and marks would only be noise. */
const LEAST_KEPT = 0.4;

export type Stretch = [start: number, end: number];

function compare(before: string, after: string): [Stretch[], Stretch[]] {
  if (before.length + after.length > 2 * MOST_CHARS) return [[], []];
  const [gone, come]: [Stretch[], Stretch[]] = [[], []];
  let [from, to, kept] = [0, 0, 0];
  for (const { value, added, removed } of Bun.diff.words(before, after)) {
    if (removed) gone.push([from, from + value.length]);
    else if (added) come.push([to, to + value.length]);
    else kept += value.trim().length;
    if (!added) from += value.length;
    if (!removed) to += value.length;
  }
  return kept < LEAST_KEPT * Math.max(before.trim().length, after.trim().length) ? [[], []] : [gone, come];
}

/** By row, the words that differ between removed lines and the added ones that follow them, taken in pairs. */
export function changedWords(rows: DiffRow[]): Map<number, Stretch[]> {
  const found = new Map<number, Stretch[]>();
  let removed: number[] = [];
  rows.forEach(({ kind, text }, at) => {
    if (kind !== "added" && rows[at - 1]?.kind !== "removed") removed = [];
    if (kind === "removed") removed.push(at);
    const partner = kind === "added" ? removed.shift() : undefined;
    if (kind === "same") removed = [];
    if (partner === undefined) return;
    const [gone, come] = compare(rows[partner]!.text, text);
    found.set(partner, gone).set(at, come);
  });
  return found;
}

/** Gives stretches of a line a background. */
export function marked(spans: Span[], stretches: Stretch[], background: Tone): Span[] {
  let next = 0;
  return spans.flatMap(([text, tone, style]) => {
    const start = next;
    next += text.length;
    const cuts = [start, ...stretches.flat().filter((cut) => cut > start && cut < next)];
    return cuts.map((cut, at): Span => {
      const isChanged = stretches.some(([from, to]) => from <= cut && cut < to);
      return [text.slice(cut - start, (cuts[at + 1] ?? next) - start), tone, style, isChanged ? background : undefined];
    });
  });
}
