import { PandoError } from "../protocol/errors";

/** Of a file or a download. */
export const MOST_BYTES = 200_000_000;

export const megabytes = (bytes: number): string => `${bytes / 1e6} MB`;

/** `problem` goes on from the document's name, as in "is encrypted. …". */
export const unreadable = (problem: string): PandoError => new PandoError("unreadable", problem);

export const tooLarge = (problem: string): PandoError =>
  unreadable(`${problem}, which is more than Pando converts. Split it into smaller documents.`);

export const overLimit = (name: string, mostBytes: number): PandoError =>
  new PandoError("too_large", `${name} is over the limit of ${megabytes(mostBytes)}. Split it into smaller documents.`);

const MOST_ELEMENTS = 350_000;

/** The libraries' trees take about 2 kB an element. */
export function checkElements(markup: string): void {
  let count = 0;
  for (let at = markup.indexOf("<"); at >= 0; at = markup.indexOf("<", at + 1)) if (markup[at + 1] !== "/") count++;
  if (count > MOST_ELEMENTS) throw tooLarge(`has over ${MOST_ELEMENTS.toLocaleString("en")} elements`);
}
