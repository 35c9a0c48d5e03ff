const GRACE_MS = 1000;
const POLL_MS = 10;

/** Signals the process group that a `detached` child leads. False if no process is left in it. */
export function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    if (process.platform !== "win32") return process.kill(-pid, signal);
    if (signal === 0) return process.kill(pid, 0);
    return Bun.spawnSync(["taskkill", "/pid", String(pid), "/t", "/f"]).success;
  } catch {
    return false;
  }
}

/** Ends a `detached` child with all that it started: TERM, then KILL for whatever ignores that. */
export async function endGroup(pid: number): Promise<void> {
  if (!signalGroup(pid, "SIGTERM")) return;
  for (let waited = 0; waited < GRACE_MS && signalGroup(pid, 0); waited += POLL_MS) await Bun.sleep(POLL_MS);
  signalGroup(pid, "SIGKILL");
}

/** Quotes one argument for a POSIX shell. */
export const shellQuote = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
