/** Control characters, other than tab and line feed. */
export const CONTROL = /[\0-\x08\x0b-\x1f\x7f]/;

/** Text as a terminal would leave it: no escape sequences, and only the last state of a line that was redrawn. */
export function cleanOutput(text: string): string {
  if (!CONTROL.test(text)) return text;
  const plain = Bun.stripANSI(text.replace(/\x1b\[[01]?G/g, "\r"));
  const drawn = plain.includes("\r") ? plain.split("\n").map(lastDrawn).join("\n") : plain;
  return drawn.replace(/[\0-\x08\x0b-\x1f\x7f]/g, "");
}

/** An error that a progress bar was drawn over stays. */
function lastDrawn(line: string): string {
  if (!line.includes("\r")) return line;
  const states = line.split("\r").filter((state) => state.trim());
  return states.filter((state, at) => at === states.length - 1 || /\b(error|fatal|warning):/i.test(state)).join("\n");
}
