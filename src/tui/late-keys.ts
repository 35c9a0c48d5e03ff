import type { CliRenderer } from "@opentui/core";

const ESC = "\x1b";
/** Esc as the kitty protocol spells it, which nothing can follow. */
const WHOLE_ESC = "\x1b[27u";
/** On top of the renderer's own wait, which is too short for SSH and cannot be set. */
const WAIT_MS = 75;
/** The rest of a key, a click or a paste, which comes in one read. Nobody types two characters in one. */
const REST = /^(\[[\d<A-Z]|O[A-DFHP-S])/;

/** Keeps a sequence that is split after its first byte from being read as Esc and some text. */
export function joinLateKeys(renderer: CliRenderer): void {
  const { stdin } = renderer;
  let endsInEsc = false;
  let timer: Timer | undefined;
  const release = (as: string) => {
    clearTimeout(timer);
    timer = undefined;
    stdin.emit("data", Buffer.from(as));
  };
  const beforeParsing = (chunk: Buffer) => {
    if (timer) release(REST.test(chunk.toString("latin1", 0, 2)) ? ESC : WHOLE_ESC);
    endsInEsc = chunk.at(-1) === ESC.charCodeAt(0);
  };
  stdin.prependListener("data", beforeParsing);
  renderer.prependInputHandler((sequence) => {
    if (sequence !== ESC || !endsInEsc || timer) return false;
    timer = setTimeout(release, WAIT_MS, WHOLE_ESC);
    return true;
  });
  renderer.once("destroy", () => {
    clearTimeout(timer);
    stdin.off("data", beforeParsing);
  });
}
