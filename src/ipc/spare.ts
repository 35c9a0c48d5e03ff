import type { Env } from "../platform/paths";
import { selfCommand } from "../platform/self";

// A host takes as long to load as the command that needs it. So a command that is about to need one starts a spare
// process first of all, and tells it later what to be. A spare that is never told ends with its starter.

export interface Assignment {
  args: string[];
  cwd: string;
  env: Env;
}

type Child = Bun.Subprocess<"pipe", "pipe", "pipe">;

let spare: Child | undefined;

function spawnSpare(env: Env): Child {
  const child = Bun.spawn([...selfCommand(), "--detached-host"], {
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe"],
  });
  child.unref();
  return child;
}

export function startSpare(): void {
  spare ??= spawnSpare(process.env);
}

/** Runs a command line of this program in a detached process: the spare one, if that has been started. */
export function startDetached(assignment: Assignment): Child {
  const child = spare ?? spawnSpare(assignment.env);
  spare = undefined;
  // If it has ended already, its output says why.
  Promise.try(async () => {
    await child.stdin.write(JSON.stringify(assignment));
    await child.stdin.end();
  }).catch(() => {});
  return child;
}

/** In the spare process: takes on the folder and the environment that it is given, and returns its arguments. */
export async function awaitAssignment(): Promise<string[] | undefined> {
  const text = await Bun.stdin.text();
  if (!text) return undefined;
  const { args, cwd, env } = JSON.parse(text) as Assignment;
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  Object.assign(process.env, env);
  return args;
}
