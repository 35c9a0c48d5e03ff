import { plural } from "../../client/text";

const MOST_LINES = 10;
const MOST_CHARS = 1500;
const TOKEN = /\[Paste \d+: \d+ \w+\]/g;

/** Long pastes, each of which stands in the draft as a short token until it is sent or unfolded. */
export class Pastes {
  private readonly texts = new Map<string, string>();

  get any(): boolean {
    return this.texts.size > 0;
  }

  /** What to insert for a paste. */
  fold(text: string): string {
    const lines = text.trimEnd().split("\n").length;
    if (lines <= MOST_LINES && text.length <= MOST_CHARS) return text;
    const token = `[Paste ${this.texts.size + 1}: ${lines > 1 ? plural(lines, "line") : plural(text.length, "character")}]`;
    this.texts.set(token, text);
    return token;
  }

  unfold(draft: string): string {
    return this.any ? draft.replace(TOKEN, (token) => this.texts.get(token) ?? token) : draft;
  }

  /** The token that has a character at this index. */
  at(draft: string, index: number): { start: number; end: number } | undefined {
    for (const { 0: token, index: start } of this.any ? draft.matchAll(TOKEN) : [])
      if (start <= index && index < start + token.length && this.texts.has(token))
        return { start, end: start + token.length };
    return undefined;
  }
}
