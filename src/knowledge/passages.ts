export interface Passage {
  /** The heading that it stands under. */
  heading: string;
  text: string;
}

/** Where to end a piece of `window`: after a paragraph, else a line, a sentence or a word, in its second half. */
function cutIn(window: string): { at: number; clean: boolean } {
  for (const mark of ["\n#", "\n\n", "\n", "。", ". ", " "]) {
    const at = window.lastIndexOf(mark);
    if (at > window.length / 2) return { at: at + 1, clean: mark.startsWith("\n") };
  }
  return { at: window.length - (/[\ud800-\udbff]$/.test(window) ? 1 : 0), clean: false };
}

/** Cuts a text into passages of at most `size` characters. Where a line is cut, the next repeats up to `overlap`. */
export function passagesOf(body: string, size: number, overlap: number): Passage[] {
  const passages: Passage[] = [];
  let heading = "";
  for (let start = 0; start < body.length;) {
    const window = body.slice(start, start + size);
    const { at, clean } = start + size >= body.length ? { at: window.length, clean: true } : cutIn(window);
    const text = window.slice(0, at).trim();
    const headings = [...text.matchAll(/^#{1,6} +(.+)/gm)];
    if (text) passages.push({ heading: headings[0]?.index === 0 ? headings[0][1]! : heading, text });
    heading = headings.at(-1)?.[1] ?? heading;
    const repeated = clean ? "" : window.slice(at - Math.min(overlap, size >> 2), at);
    start += at - repeated.replace(/^\S*\s(?=.)|^[\udc00-\udfff]/s, "").length;
  }
  return passages;
}
