import { fstatSync } from "node:fs";
import { within } from "../platform/async";
import { PandoError } from "../protocol/errors";
import { warn } from "./output";

const MOST_BYTES = 10_000_000;
/** How long a first byte may take. Shells make pipes, whose writer may be slow; programs leave sockets open unused. */
const PATIENCE_MS = { pipe: 2000, socket: 200 };
const REMINDER_MS = 5000;

/** Piped or redirected text. Unless `toEnd`, a pipe that stays silent is given up, so that an inherited one cannot hang a run. */
export async function readStdin(toEnd: boolean): Promise<string> {
  const stat = fstatSync(0);
  if (!toEnd && !stat.isFile() && !stat.isFIFO() && !stat.isSocket()) return "";
  const reader = Bun.stdin.stream().getReader();
  let next = await (toEnd || stat.isFile()
    ? reader.read()
    : within(PATIENCE_MS[stat.isFIFO() ? "pipe" : "socket"], reader.read()));
  if (!next) warn("Nothing came on stdin, so it is not used. --stdin waits for it; </dev/null skips this wait.");
  const reminder = setTimeout(() => toEnd || warn("Waiting for stdin to end…"), REMINDER_MS);
  const chunks: Uint8Array[] = [];
  try {
    for (let size = 0; next?.value; next = await reader.read()) {
      chunks.push(next.value);
      if ((size += next.value.length) > MOST_BYTES) {
        throw new PandoError(
          "usage",
          `Stdin holds over ${MOST_BYTES / 1e6} MB. Save it to a file and name that in the prompt.`,
        );
      }
    }
  } finally {
    clearTimeout(reminder);
  }
  return new Blob(chunks).text();
}
