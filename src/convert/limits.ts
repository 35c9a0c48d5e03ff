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
