import { join } from "node:path";
import { binary } from "../support/binary";
import { until, type World } from "../support/world";

/** A shell in a tmux server of its own, in the world's project, with the compiled binary as `$PANDO`. */
export class Tmux implements Disposable {
  constructor(
    private readonly world: World,
    [width, height] = [80, 24],
  ) {
    const start = ["new-session", "-d", "-x", `${width}`, "-y", `${height}`, "-c", world.root];
    this.run("-f", "/dev/null", ...start, "env", "PS1=shell> ", `PANDO=${binary()}`, "bash", "--norc");
  }

  run(...args: string[]): string {
    const socket = join(this.world.base, "tmux");
    return Bun.spawnSync(["tmux", "-u", "-S", socket, ...args], { env: this.world.env }).stdout.toString();
  }

  /** Keys by tmux's names, or text. */
  keys = (...keys: string[]) => void this.run("send-keys", ...keys);

  async see(wanted: string | RegExp): Promise<string> {
    let last = "";
    const found = () => (
      (last = this.run("capture-pane", "-p")),
      typeof wanted === "string" ? last.includes(wanted) : wanted.test(last)
    );
    await until(String(wanted), found, 20_000).catch((error) => {
      throw new Error(`${error.message} on:\n${last}`);
    });
    return last;
  }

  [Symbol.dispose]() {
    this.run("kill-server");
  }
}
