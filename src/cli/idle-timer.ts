import type { Env } from "../platform/paths";

const INTERVAL = "BUN_GC_TIMER_INTERVAL";
const SET_BY_PANDO = "_PANDO_IDLE_TIMER";
/** What Bun itself slows down to once a program has been quiet for long. */
const INTERVAL_MS = "30000";
/** As in `--log-file >(tee log)`. Bun closes inherited descriptors when the process is replaced. */
const NAMES_DESCRIPTOR = /\/(dev|proc\/self)\/fd\//;

/**
 * For 40 seconds after any activity Bun collects garbage every second, so an interface that waits for its user hardly
 * ever sleeps. Only a variable that is set at launch changes that, so the process replaces itself with one that has it,
 * and there takes it out of `env` again. Call it before anything has been started or read. Only Linux has been tried.
 */
export function slowIdleTimer(env: Env): void {
  if (env[SET_BY_PANDO]) {
    for (const each of [env, process.env]) for (const name of [INTERVAL, SET_BY_PANDO]) delete each[name];
    return;
  }
  if (env[INTERVAL] || process.platform !== "linux" || !Bun.isStandaloneExecutable) return;
  const args = process.argv.slice(2);
  if (NAMES_DESCRIPTOR.test([...args, ...Object.values(env)].join(" "))) return;
  process.execve!(process.execPath, [process.argv0, ...args], { ...env, [INTERVAL]: INTERVAL_MS, [SET_BY_PANDO]: "1" });
}
