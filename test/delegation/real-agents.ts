// Run by interfaces.test.ts, inside a namespace that has no network but loopback.
import { expect, test } from "bun:test";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { claude } from "../bench/agents/claude";
import { codex } from "../bench/agents/codex";
import { ON_PATH } from "../executor/support";
import { until, World } from "../support/world";
import { block, spawns } from "./support";

if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
  throw new Error("Not isolated: no agent is started");

for (const [engine, agent] of Object.entries({ claude, codex: codex() })) {
  test(`${engine} is a sub-agent`, async () => {
    const settings = '[Mesnada]\nEnabled = true\n[Permissions]\nAllow = ["tool(mesnada_spawn_agent)"]';
    await using world = new World({ env: ON_PATH, settings });
    const context = { origin: world.model.origin, repo: "/elsewhere" };
    Object.assign(world.env, agent.env(context));
    for (const [name, content] of Object.entries(agent.files(context)))
      world.write({ [join(world.home, name)]: typeof content === "string" ? content : JSON.stringify(content) });
    const requests = world.model.play([
      spawns({ prompt: "Say it", engine, background: false }),
      block("said"),
      { text: "Done" },
    ]);
    expect(await world.run(["-p", "Delegate"])).toMatchObject({ code: 0, stdout: "Done\n" });
    const [, own, last] = requests.filter(({ step }) => step !== undefined);
    expect(own!.path).toBe(engine === "claude" ? "/v1/messages" : "/v1/responses");
    expect(last!.body).toMatch(new RegExp(`status: success.*engine: ${engine}.*summary: said`));
    await until("its end", () => !Bun.spawnSync(["pgrep", "-x", `${engine}|tmux.*`]).success);
  }, 60_000);
}
