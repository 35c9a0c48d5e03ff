const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3000-\u303f\uff00-\uffefー]/u;
const HANGUL = /^\p{sc=Hangul}+$/u;

/** Undoes line breaks. Whether a break split a word is judged by how the document writes it elsewhere. */
export class Unwrapper {
  private readonly words = new Set<string>();
  private readonly syllablePairs = new Set<string>();

  constructor(lines: string[]) {
    for (const line of lines) {
      for (const [, pair] of line.matchAll(/(?=([가-힣]{2}))/g)) this.syllablePairs.add(pair!);
      // The first and last words of a line may be halves.
      for (const word of line
        .toLowerCase()
        .match(/\p{L}+(?:-\p{L}+)*/gu)
        ?.slice(1, -1) ?? [])
        this.words.add(word);
    }
  }

  join(lines: string[]): string {
    return lines.map((line, at) => (at + 1 < lines.length ? this.ending(line, lines[at + 1]!) : line)).join("");
  }

  /** A line with what parts it from the next. */
  private ending(line: string, next: string): string {
    const [, tail = "", hyphen] = /(\p{L}*)([-\u00ad\u2010]?)$/u.exec(line.slice(-40))!;
    const head = /^\p{L}*/u.exec(next)![0];
    const known = (word: string) => this.words.has(word.toLowerCase());
    if (hyphen && /\S.$/.test(line)) {
      const isCompound =
        tail.length < 2 ||
        known(`${tail}-${head}`) ||
        (tail.length > 3 && head.length > 3 && known(tail) && known(head));
      const isSplit = hyphen === "\u00ad" || (tail && /^\p{Ll}/u.test(head) && (known(tail + head) || !isCompound));
      return isSplit ? line.slice(0, -1) : line;
    }
    // Korean has spaces, but its lines may break anywhere.
    if (HANGUL.test(tail) && HANGUL.test(head))
      return this.syllablePairs.has(tail.at(-1)! + head[0]) ? line : `${line} `;
    return UNSPACED.test(line.at(-1)!) || UNSPACED.test(next[0]!) || /\S[—–]$|:\/\/\S*[/_]$/.test(line.slice(-200))
      ? line
      : `${line} `;
  }
}
