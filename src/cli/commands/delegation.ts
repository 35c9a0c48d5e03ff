import { type Command, defineCommand, JSON_FLAG } from "../command";
import { print, printJson, table } from "../output";

const instances = () => import("../instances");

const worker = (name: string, longLived: boolean): Command =>
  defineCommand({
    name,
    summary: "Run sub-agents for the Pando that started this process",
    hidden: true,
    longLived,
    run: async (invocation) => (await import("../worker")).runWorker(invocation),
  });

export const delegationCommands: Command[] = [
  defineCommand({
    name: "ipc instances",
    summary: "List your running Pando instances",
    flags: JSON_FLAG,
    run: async ({ env, flags }) => (await instances()).printInstances(env, flags),
  }),
  defineCommand({
    name: "ipc status",
    summary: "Ask the instances that have this project open how they are",
    flags: JSON_FLAG,
    run: async ({ env, flags, cwd }) => (await instances()).printInstances(env, flags, cwd),
  }),
  worker("ipc cold", false),
  worker("ipc warm", true),
  defineCommand({
    name: "project list",
    summary: "List the projects that sub-agents can be sent to",
    flags: JSON_FLAG,
    async run({ flags, connect }) {
      const listed = await (await connect()).call("projects.list", {});
      const projects = listed.filter(({ registered, peers }) => registered || peers.length);
      if (flags.json) return void printJson(projects);
      if (!projects.length) return void print('No project is registered. "pando project add" registers this one.');
      const rows = projects.map(({ id, name, path, peers }) => [
        id,
        name,
        path,
        peers.map(({ mode }) => mode).join(", "),
      ]);
      print(table([["ID", "NAME", "PATH", "OPEN IN"], ...rows]));
    },
  }),
  defineCommand({
    name: "project add",
    args: "[folder]",
    summary: "Register a project; by default this one",
    flags: { name: { value: "NAME", description: "What to call it; by default its folder's name" } },
    async run({ args: [folder = "."], flags, connect }) {
      const { id, name, path } = await (await connect()).call("projects.add", { path: folder, name: flags.name });
      print(`Registered ${name} (${id}): ${path}`);
    },
  }),
  defineCommand({
    name: "project remove",
    args: "<project>",
    summary: "Take a project off the list, by its id, name or path. Its files stay",
    async run({ args: [project], connect }) {
      const { name, path } = await (await connect()).call("projects.remove", { project: project! });
      print(`Removed ${name}: ${path}`);
    },
  }),
];
