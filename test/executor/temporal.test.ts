import { expect, test } from "bun:test";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { binary, REPOSITORY } from "../support/binary";
import { until } from "../support/world";
import { Executor, gate } from "./support";

const EXAMPLE = join(REPOSITORY, "examples/temporal");
const packages = [join(process.env.CI_TOOLS ?? "/nowhere", "temporal-example"), EXAMPLE]
  .map((folder) => join(folder, "node_modules"))
  .find(existsSync);

function freePort() {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  return port;
}

test.skipIf(!process.env.CI && !(packages && Bun.which("temporal") && process.platform === "linux"))(
  "the Temporal example fans out, retries without repeating and takes an answer by signal (needs temporal, and npm install there)",
  async () => {
    await using world = new Executor();
    const example = join(world.base, "example");
    cpSync(EXAMPLE, example, { recursive: true, filter: (path) => !path.endsWith("node_modules") });
    symlinkSync(packages, join(example, "node_modules"));
    const port = freePort();
    const env = { ...world.env, PANDO: binary(), TEMPORAL_ADDRESS: `127.0.0.1:${port}` };
    await using children = new AsyncDisposableStack();
    const start = (...command) =>
      children.adopt(Bun.spawn(command, { cwd: example, env, stdout: "ignore", stderr: "ignore" }), async (child) => {
        child.kill("SIGKILL");
        await child.exited;
      });
    const temporal = async (...args) => {
      const child = Bun.spawn(["temporal", "workflow", ...args, "--workflow-id", "demo", "-o", "json"], {
        env,
        stderr: "ignore",
      });
      const output = await child.stdout.text();
      return (await child.exited) ? undefined : JSON.parse(output || "{}");
    };

    const slow = gate({ text: "Slow done" });
    const question = { question: "Which colour?", options: [{ label: "Red" }, { label: "Blue" }] };
    const scripts = {
      asks: [{ calls: [["AskUserQuestion", { questions: [question] }]] }, { text: "Painted" }],
      flaky: [{ shell: "echo once >> flaky.txt" }, { status: 400, message: "a passing fault" }, { text: "Recovered" }],
      slow: [slow.step],
      capped: [{ shell: "true" }],
    };
    const seen = { asks: [], flaky: [], slow: [], capped: [] };
    const step = (body) => {
      const name = /Task (\w+)/.exec(JSON.stringify(body.messages))[1];
      const next = scripts[name][seen[name].push(JSON.stringify(body.messages)) - 1];
      return typeof next === "function" ? next() : next;
    };
    world.model.play(Array(20).fill(step));
    const tasks = Object.keys(scripts).map((name) => ({
      name,
      workspace: world.root,
      task: `Task ${name}`,
      flags: name === "capped" ? ["--max-steps", "1"] : [],
    }));

    start("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", String(port));
    const input = ["--task-queue", "pando", "--type", "fanOut", "--input", JSON.stringify(tasks)];
    await until("the server", () => temporal("start", ...input), 60_000);
    const worker = start("node", "worker.js");
    await slow.reached;
    await until("the question", async () => (await temporal("query", "--name", "questions"))?.queryResult[0].asks);
    worker.kill("SIGKILL");
    start("node", "worker.js");
    await temporal("signal", "--name", "answer", "--input", JSON.stringify({ name: "asks", choice: 2 }));
    slow.open();

    expect((await temporal("result")).result).toMatchObject({
      asks: { state: "completed", result: "Painted" },
      flaky: { state: "completed", result: "Recovered" },
      slow: { state: "completed", result: "Slow done" },
      capped: { state: "blocked", error: expect.stringContaining("cap") },
    });
    expect(seen.asks[1]).toContain("→ Blue");
    expect(seen.flaky[2]).toMatch(/Task flaky.*echo once.*cut off/);
    expect([world.read("flaky.txt"), seen.slow.length, seen.capped.length]).toEqual(["once\n", 1, 1]);
  },
  180_000,
);
