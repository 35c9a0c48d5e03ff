import { createSignal } from "solid-js";
import type { Span } from "./widgets/label";

/** Longer code stays plain, because colouring it would hold up typing. */
const MOST_CHARS = 30_000;

const [grammars, setGrammars] = createSignal<typeof import("./grammars")>();

/** Whether the grammars are there. They load when code is first shown, which keeps them off the first screen. */
export const canHighlight = (): boolean => grammars() !== undefined;

/** Code as coloured spans. `language` is a name or a file extension. */
export function highlight(code: string, language: string): Span[] {
  if (!language || code.length > MOST_CHARS) return [[code, "text"]];
  if (!grammars()) void import("./grammars").then(setGrammars);
  return grammars()?.colorCode(code, language) ?? [[code, "text"]];
}

export function highlightLines(code: string, language: string): Span[][] {
  const lines: Span[][] = [[]];
  for (const [text, tone] of highlight(code, language)) {
    text.split("\n").forEach((piece, at) => (at ? lines.push([[piece, tone]]) : lines.at(-1)!.push([piece, tone])));
  }
  return lines;
}

export const languageOf = (path: string): string => /[^./]*$/.exec(path)![0].toLowerCase();
