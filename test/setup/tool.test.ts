import { describe, expect, test } from "bun:test";
import { World } from "../support/world";

const setup = (world: World, line: string, options = {}) => {
  const [command, ...args] = line.split(" ");
  return world.call("pando_setup", { command, args: args.join(" ") }, options);
};

test("every command is listed and answers --help, for the model and for people alike", async () => {
  await using world = new World();
  const { text } = await setup(world, "help");
  const names = [...text.matchAll(/^ {2}([a-z-]+)/gm)].map(([, name]) => name);
  expect(names).toEqual([
    "help",
    "config",
    "providers",
    "models",
    "session",
    "commands",
    "run",
    "telemetry",
    "decision-model",
  ]);
  for (const name of names.slice(1)) {
    const usage = (await setup(world, `${name} --help`)).text;
    expect(usage).toContain(`Usage: ${name}`);
    expect((await world.run(["setup", name, "--help", "-c", world.root], { cwd: world.home })).stdout).toBe(
      `${usage}\n`,
    );
  }
  expect(await setup(world, "frobnicate")).toMatchObject({
    status: "error",
    text: expect.stringContaining("The commands are"),
  });
  expect((await setup(world, "models --nonsense")).status).toBe("error");
});

test("config, providers, models and session answer from the live state", async () => {
  await using world = new World({ wire: "anthropic", settings: '[Shell]\nTimeout = "5m"\n' });
  expect((await setup(world, "config")).text).toContain('- shell.timeout = "5m" (user)');
  expect((await setup(world, "config Shell --search login")).text).toMatch(/^- shell\.path = not set {2}# /);
  expect((await setup(world, "providers")).text).toMatch(
    /^- anthropic: type anthropic; API key \(ANTHROPIC_API_KEY\); http:.*; \d+ models?$/,
  );
  expect((await setup(world, "providers --all")).text).toContain("- groq:");
  expect((await setup(world, "models --provider anthropic --detail --limit 1")).text).toMatch(
    /^- anthropic\.\S+.*(per 1M tokens|price unknown)/,
  );
  expect((await setup(world, "session")).text).toMatch(/permissions: max\n- tokens: [1-9]\d* in/);
});

test("run sets a mode from the next turn, returns an instruction, and refuses the user's commands with the reason", async () => {
  await using world = new World({ files: { ".pando/commands/greet.md": "Greet $WHO warmly." } });
  const call = (args) => ["pando_setup", { command: "run", args }];
  const calls = ["caveman ultra", "/project:greet WHO='the team'", "compact", "goal win", "caveman-finish"].map(call);
  const { results, requests, session } = await world.turn([{ calls }, { text: "Done" }]);
  expect(results.map(({ status }) => status)).toEqual(["ok", "ok", "refused", "refused", "refused"]);
  expect(results[1].text).toBe("Greet the team warmly.");
  expect(results[2].text).toContain("it rewrites the conversation");
  const notes = (request) => request.body.split("<note>").length;
  expect(notes(requests[1])).toBe(notes(requests[0]));
  expect(notes((await world.turn([{ text: "Ug" }], { session })).requests[0])).toBe(notes(requests[0]) + 1);
  expect((await setup(world, "commands --all")).text).toMatch(/\/caveman .*\[mode\][^]*\/db-compact \[refused: /);
  expect((await world.run(["setup", "run", "project:greet", "WHO=you"])).stdout).toBe("Greet you warmly.\n");
});

test("the model's writes always ask, with the key masked, and are refused with nobody there", async () => {
  await using world = new World({ settings: '[Permissions]\nAllow = ["tool(*)"]\n' });
  const line = `decision-model set --provider custom --base-url ${world.model.origin} --api-key secret-0123456789-abcd`;
  for (const each of [line, "decision-model --model x set", "telemetry level debug"])
    expect((await setup(world, each)).status).toBe("refused");
  expect(world.read("../home/.pando.toml")).not.toMatch(/custom|debug/);
  const { asked, status } = await setup(world, line, { answer: () => ({ kind: "allow", always: true }) });
  expect([status, asked[0].rules]).toEqual(["ok", []]);
  expect(asked[0].subject).toMatch(/--api-key '••••abcd'$/);
});

describe("a managed file", () => {
  const managed =
    'Locked = ["Limits"]\n[Permissions]\nMode = "limited"\nAllow = []\nDeny = ["bash(whoami)"]\n[DecisionModel.Router]\nModel = "theirs"\n';
  const open = () => {
    const settings =
      '[Permissions]\nMode = "max"\nAllow = ["bash(*)"]\nDeny = ["bash(id)"]\n[Limits]\nSteps = 1\n[Shell]\nTimeout = "5m"\n';
    const world = new World({
      settings,
      files: { "../managed.toml": managed },
      env: { PANDO_PERMISSIONS_MODE: "max" },
    });
    world.env.PANDO_MANAGED_CONFIG = world.path("../managed.toml");
    return world;
  };

  test("outranks files and variables, empty values and whole sections too, while denials add up", async () => {
    await using world = open();
    const { settings } = await world.engine.project(world.root);
    expect(settings.permissions).toMatchObject({ mode: "limited", allow: [], deny: ["bash(id)", "bash(whoami)"] });
    expect([settings.limits.steps, settings.shell.timeout]).toEqual([undefined, "5m"]);
  });

  test("refuses changes by name, from the settings screens, flags and setup commands", async () => {
    await using world = open();
    const client = await world.client();
    const before = world.read("../home/.pando.toml");
    const { entries } = await client.call("settings.describe", {});
    expect(entries.filter(({ locked }) => locked).map(({ key }) => key)).toContain("limits.cost");
    await expect(
      client.call("settings.set", { scope: "user", path: ["Permissions", "MODE"], value: "ask" }),
    ).rejects.toThrow(/permissions\.mode is managed by/);
    await expect(
      client.call("settings.set", { scope: "project", path: ["permissions"], value: { mode: "ask" } }),
    ).rejects.toThrow(/managed/);
    const refused = async (args: string[], key: string) =>
      expect(await world.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(`${key} is managed`) });
    await refused(["-p", "go", "--yolo"], "permissions.mode");
    await refused(
      ["setup", "decision-model", "set", "--keep-alive", "5m", "--model", "mine"],
      "decisionModel.router.model",
    );
    expect(world.read("../home/.pando.toml")).toBe(before);
    world.model.play([{ text: "Fine" }, { text: "Fine" }]);
    for (const flags of [[], ["--permission", "plan"]])
      expect((await world.run(["-p", "go", ...flags])).stdout).toBe("Fine\n");
  });

  test("lets a locked cap be lowered and others be set, but no session or executor run exceed it", async () => {
    await using world = open();
    world.write({ "../managed.toml": "[Limits]\nSteps = 2" });
    const steps = async (...args: string[]) => {
      const requests = world.model.play([1, 2, 3, 4].map((n) => ({ shell: `echo ${n}` })));
      const { stderr } = await world.run(args);
      return requests.length || stderr;
    };
    expect(await steps("-p", "go", "--max-steps", "3")).toContain("limits.steps is managed");
    expect(await steps("-p", "go", "--max-steps", "1", "--max-total-tokens", "999999")).toBe(1);
    expect(await steps("bamboo", "exec", "--model", "local.mock", "--task", "go", "--max-steps", "4")).toBe(2);
  });

  test("says when it locks something that is no setting", async () => {
    await using world = open();
    world.write({ "../managed.toml": 'Locked = ["Permisions", "MCPServers.any", "Agents.coder.Model"]' });
    expect((await world.engine.project(world.root)).config.warnings).toEqual([expect.stringContaining('"Permisions"')]);
  });

  test("holds for a session from before the lock", async () => {
    await using world = open();
    const { PANDO_MANAGED_CONFIG } = world.env;
    world.env.PANDO_MANAGED_CONFIG = undefined;
    const { session } = await world.turn([{ text: "One" }]);
    await world.restart();
    Object.assign(world.env, { PANDO_MANAGED_CONFIG });
    expect((await world.call("write", { file_path: "../outside", content: "x" }, { session })).status).toBe("refused");
  });
});
