import { basename, resolve } from "node:path";
import type { Client } from "../client/client";
import { ago } from "../client/figures";
import { greet } from "../delegation/peers";
import { registeredProjects } from "../delegation/projects";
import { liveInstances } from "../ipc/registry";
import { type Env, realPath } from "../platform/paths";
import type { Instance } from "../protocol/delegation";
import { PandoError } from "../protocol/errors";
import { print, printJson, table } from "./output";

async function withHealth(instance: Instance) {
  const peer = await greet(instance);
  peer?.connection[Symbol.dispose]();
  return { ...instance, ...(peer?.ping ?? { status: "not answering", accepts_delegations: false }) };
}

/** All instances, or those of the project in `folder`. That there is none of those is a failure. */
export async function printInstances(env: Env, { json }: { json?: boolean }, folder?: string): Promise<number> {
  const root = folder && realPath(folder);
  const all = await liveInstances(env);
  const instances = await Promise.all(all.filter(({ path }) => !root || path === root).map(withHealth));
  const rows = instances.map((each) => [
    each.instance_id,
    String(each.pid),
    each.mode,
    each.status,
    each.accepts_delegations ? "yes" : "no",
    ago(Date.parse(each.started_at)),
    each.path,
  ]);
  if (json) printJson(instances);
  else if (rows.length) print(table([["ID", "PID", "MODE", "STATUS", "TAKES TASKS", "STARTED", "PROJECT"], ...rows]));
  else print(root ? `No instance has ${root} open.` : "No instance is running.");
  return root && !instances.some(({ status }) => status === "ok") ? 1 : 0;
}

/** The instance with this id or process id, or that has this project open: by its name or folder, or else `cwd`. */
export async function attachLocally(env: Env, cwd: string, wanted = "."): Promise<{ client: Client } & Disposable> {
  const all = await liveInstances(env);
  const isNamed = (name: string) => name.toLowerCase() === wanted.toLowerCase();
  const named = registeredProjects(env).filter(({ id, name }) => id === wanted || isNamed(name));
  const paths = [realPath(resolve(cwd, wanted)), ...named.map(({ path }) => path)];
  const exact = all.filter(({ instance_id, pid }) => instance_id === wanted || String(pid) === wanted);
  const fitting = all.filter(({ path }) => paths.includes(path) || isNamed(basename(path)));
  // A warm instance is meant only if the project is open in no other.
  const found = [exact, fitting.filter(({ mode }) => mode !== "warm")].find((some) => some.length) ?? fitting;
  const listed = (instances: Instance[]) =>
    instances.map(({ instance_id, mode, path }) => `${instance_id} (${mode}, ${path})`).join("; ") || "none";
  if (found.length > 1) throw new PandoError("usage", `Several instances fit. Give one's id: ${listed(found)}.`);
  const [instance] = found;
  if (!instance) {
    const what = wanted === "." ? `has ${cwd} open` : `is called "${wanted}"`;
    throw new PandoError("not_found", `No instance ${what}. Running: ${listed(all)}. For a server, give its URL.`);
  }
  const peer = await greet(instance);
  if (!peer)
    throw new PandoError("unresponsive", `Instance ${instance.instance_id} (process ${instance.pid}) does not answer.`);
  return { client: peer.connection, [Symbol.dispose]: peer.connection[Symbol.dispose] };
}
