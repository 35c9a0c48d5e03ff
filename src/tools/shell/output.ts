import { closeSync, openSync, writeSync } from "node:fs";
import type { Session } from "../../context/session";
import { shortPath } from "../../platform/paths";
import { newOutputFile } from "../bound";

const HEAD_CHARS = 10_000;
const TAIL_CHARS = 20_000;
const MOST_SAVED_BYTES = 64 << 20;

/** Text as a terminal would leave it: no escape sequences, and only the last state of a line that was redrawn. */
export const cleanOutput = (text: string): string =>
  Bun.stripANSI(text)
    .replace(/\r+(?=\n|$)/g, "")
    .replace(/(?<![^\n])[^\n]*\r/g, "")
    .replace(/[\0-\x08\x0b-\x1f\x7f]/g, "");

export interface CommandOutput {
  text: string;
  rawPath?: string;
  tokensSaved?: number;
}

/** Takes any amount of output in flat memory: the start and the end stay, and a file gets the whole, up to a cap. */
export class OutputCollector {
  private head = "";
  private tail = "";
  private total = 0;
  private saved?: { path: string; fd: number; bytes: number };

  constructor(
    private readonly session: Session,
    readonly command: string,
  ) {}

  write(text: string): void {
    this.total += text.length;
    if (this.total <= HEAD_CHARS + TAIL_CHARS) return void (this.head += text);
    if (!this.saved) {
      const path = newOutputFile(this.session);
      this.saved = { path, fd: openSync(path, "w", 0o600), bytes: 0 };
      text = this.head + text;
      this.head = text.slice(0, HEAD_CHARS);
    }
    if (this.saved.bytes < MOST_SAVED_BYTES)
      this.saved.bytes += writeSync(this.saved.fd, this.session.project.secrets.redact(text));
    this.tail = text.length >= TAIL_CHARS ? text.slice(-TAIL_CHARS) : (this.tail + text).slice(-TAIL_CHARS);
  }

  async finish(_exitCode: number | null): Promise<CommandOutput> {
    if (!this.saved) return { text: cleanOutput(this.head) };
    const { path, fd, bytes } = this.saved;
    closeSync(fd);
    const extent = bytes < MOST_SAVED_BYTES ? "all of it is" : `the first ${MOST_SAVED_BYTES >> 20} MB are`;
    const notice = `[${this.total - HEAD_CHARS - TAIL_CHARS} characters left out; ${extent} in ${shortPath(this.session.project.root, path)}]`;
    return { text: `${cleanOutput(this.head)}\n${notice}\n${cleanOutput(this.tail)}`.toWellFormed(), rawPath: path };
  }
}
