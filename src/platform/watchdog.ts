// Children in groups of their own outlive a `kill -9` of Pando, which can run no clean-up. So a tiny shell holds the
// list of those groups, and ends them when its stdin closes: the system does that however Pando goes.
const SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -KILL "-$group"; done';

const groups = new Set<number>();
let watchdog: Bun.Subprocess<"pipe", "ignore", "ignore"> | undefined;

function tell(): void {
  if (process.platform === "win32") return;
  if (!watchdog || watchdog.killed) {
    watchdog = Bun.spawn(["/bin/sh", "-c", SCRIPT], {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    watchdog.unref();
  }
  void watchdog.stdin.write(`${[...groups].join(" ")}\n`);
  void watchdog.stdin.flush();
}

/** Makes sure that the group of a `detached` child ends when this process does. Dispose it when the group has ended. */
export function guardGroup(pid: number): Disposable {
  groups.add(pid);
  tell();
  return { [Symbol.dispose]: () => void (groups.delete(pid) && tell()) };
}
