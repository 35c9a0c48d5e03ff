/** One level of indentation, in the way of this text. */
export const indentOf = (text: string): string => (/^\t/m.test(text) ? "\t" : "  ");

export const swapCase = (text: string): string =>
  text.replace(/\p{L}/gu, (char) => (char === char.toLowerCase() ? char.toUpperCase() : char.toLowerCase()));

/** Vim's operators that change text in place. `whole` is all of the text, whose way of indenting they follow. */
export const REWRITES: Record<string, (piece: string, whole: string) => string> = {
  gU: (piece) => piece.toUpperCase(),
  gu: (piece) => piece.toLowerCase(),
  "g~": swapCase,
  ">": (piece, whole) => piece.replace(/^(?=.)/gm, indentOf(whole)),
  "<": (piece) => piece.replace(/^(\t| {1,2})/gm, ""),
};
