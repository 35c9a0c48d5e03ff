import { BULLET, commonest, least, type Line, most, widthOf } from "./pieces";
import { type Grid, tableAt } from "./tables";

/** `wrapped` says whether its last line ran to the margin. */
export interface TextBlock {
  kind: "text" | "code";
  lines: Line[];
  /** From the region's left edge. */
  indent: number;
  wrapped: boolean;
  /** It follows the block before it with no more than a line's spacing. */
  tight: boolean;
}

export type Block = TextBlock | { kind: "table"; grid: Grid };

/** What is usual in a document. */
export interface Norms {
  size: number;
  font: string;
  /** From baseline to baseline, in ems. */
  spacing: number;
}

export const LIST_ITEM = new RegExp(`(?:${BULLET.source} ?|^[-–*] |^(\\d{1,3}[.)]|[a-z][.)]|[ivx]+[.)]) )(?=\\S)`);

export const sameSize = (a: { size: number }, b: { size: number }): boolean =>
  Math.abs(a.size - b.size) < 0.06 * a.size;

export const endsSentence = (text: string): boolean => /[.!?:。！？：]["”’)\]]?$/.test(text.slice(-3));

export function spacingOf(regions: Line[][], size: number): number {
  const steps = regions.flatMap((lines) =>
    lines
      .slice(1)
      .flatMap((line, at) =>
        sameSize(line, { size }) && widthOf(lines[at]!) > 15 * size && !endsSentence(lines[at]!.text)
          ? [(line.y - lines[at]!.y) / size]
          : [],
      ),
  );
  return Math.min(2.5, commonest(steps, (step) => Math.round(step * 20) / 20) ?? 1.2);
}

/** Whether the next line's first word would not have fitted. */
function isWrapped(line: Line, next: Line | undefined, margin: number): boolean {
  const word = next
    ? /^(?:[^\s\u2e80-\ud7ff]+|.)/u.exec(next.text)![0].length * (widthOf(next) / next.text.length)
    : 3 * line.size;
  return widthOf(line) > 8 * line.size && line.right + 1.3 * word + 1.5 * line.size > margin;
}

/** Groups the lines of one column into tables, code and paragraphs. */
export function blocksOf(lines: Line[], norms: Norms): Block[] {
  const edge = least(lines.map(({ left }) => left));
  const farEdge = most(lines.map(({ right }) => right));
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const found = tableAt(lines, at);
    if (found) {
      blocks.push({ kind: "table", grid: found.grid });
      at = found.end - 1;
      continue;
    }
    const [line, above] = [lines[at]!, lines[at - 1]];
    const last = blocks.at(-1);
    const open = last?.kind === "table" ? undefined : last;
    const step = above ? (line.y - above.y) / line.size : Infinity;
    const tight =
      open !== undefined &&
      sameSize(line, above!) &&
      step < Math.max(norms.spacing * 1.12 + 0.05, sameSize(line, norms) ? 1.3 : 1.55);
    // A margin is judged from the lines nearby, since quotations and abstracts have their own.
    const nearby = lines
      .slice(Math.max(0, at - 4), at + 5)
      .filter((each) => sameSize(each, line) && Math.abs(each.left - line.left) < 3 * line.size);
    const margin = most(nearby.map(({ right }) => right));
    const hasOwnMargin = margin - line.left > 0.7 * (farEdge - edge) || /^\p{Ll}/u.test(lines[at + 1]?.text ?? "");
    const wrapped = isWrapped(line, lines[at + 1], hasOwnMargin ? margin : farEdge);
    // A tall symbol pushes a line down.
    const runsOn =
      open?.wrapped && step < 1.7 && sameSize(line, above!) && /^\p{Ll}/u.test(line.text) && !endsSentence(above!.text);
    const goesOn = open?.kind === "code" ? line.mono && step < 4 : (tight || runsOn) && continues(open!, line);
    if (open && goesOn) {
      open.lines.push(line);
      open.wrapped = wrapped;
    } else blocks.push({ kind: line.mono ? "code" : "text", lines: [line], indent: line.left - edge, wrapped, tight });
  }
  return blocks;

  function continues(block: TextBlock, line: Line): boolean {
    const above = block.lines.at(-1)!;
    if (line.size > 1.15 * norms.size) return line.font === above.font && !/^\d+(\.\d+)*\.? /.test(line.text);
    const inList = LIST_ITEM.test(block.lines[0]!.text);
    if (LIST_ITEM.test(line.text) && (BULLET.test(line.text) || inList || !block.wrapped || endsSentence(above.text)))
      return false;
    if (/(\. ?){5}/.test(above.text) || (line.mono && (!block.wrapped || above.text.endsWith(":")))) return false;
    const shift = (line.left - above.left) / line.size;
    if (inList && block.lines.length === 1 && shift > 0.3) return true;
    if (
      Math.abs(shift) > 0.7 &&
      endsSentence(above.text) &&
      (block.lines.length > 1 || inList) &&
      !/^\p{Ll}/u.test(line.text)
    )
      return false;
    const changesFont =
      above.font && line.font && above.font !== line.font && block.lines.length === 1 && !/^\p{Ll}/u.test(line.text);
    return block.wrapped && !changesFont;
  }
}
