const INDENT = "  ";

export const swapCase = (text: string): string =>
  text.replace(/\p{L}/gu, (char) => (char === char.toLowerCase() ? char.toUpperCase() : char.toLowerCase()));

/** Vim's operators that change text in place. `whole` is all of the text, whose way of indenting they follow. */
export const REWRITES: Record<string, (piece: string, whole: string) => string> = {
  gU: (piece) => piece.toUpperCase(),
  gu: (piece) => piece.toLowerCase(),
  "g~": swapCase,
  ">": (piece, whole) => piece.replace(/^(?=.)/gm, /^\t/m.test(whole) ? "\t" : INDENT),
  "<": (piece) => piece.replace(/^(\t| {1,2})/gm, ""),
};
