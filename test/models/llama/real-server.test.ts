// Opt-in: set PANDO_TEST_GGUF to a small chat model (make-model.py makes one), with llama-server on the PATH.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { until } from "../../support/world";
import { bareWorld, ofType } from "../support";

const MINUTES = 60_000;
const gguf = process.env.PANDO_TEST_GGUF;

describe.skipIf(!gguf)("a real llama-server", () => {
  let server;
  let origin;
  beforeAll(async () => {
    const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
    origin = probe.url.origin;
    await probe.stop();
    const flags = `--host 127.0.0.1 --port ${new URL(origin).port} --ctx-size 4096 --parallel 1 --temp 0 --jinja --alias small`;
    server = Bun.spawn(["llama-server", "--model", gguf, ...flags.split(" ")], { stdout: "ignore", stderr: "ignore" });
    await until(
      "llama-server",
      () =>
        fetch(`${origin}/health`).then(
          ({ ok }) => ok,
          () => false,
        ),
      MINUTES,
    );
  }, MINUTES);
  afterAll(() => server?.kill());

  test("is listed with the window that it was started with", async () => {
    await using world = bareWorld({ env: { LLAMACPP_BASE_URL: origin } });
    const models = await (await world.client()).call("model.list", { discover: true });
    expect(models).toMatchObject([{ name: "llama-cpp.small", contextWindow: 4096, images: false, isDefault: true }]);
  });

  test(
    "answers the binary with nothing set but its address, and reads its cache on the next turn",
    async () => {
      await using world = bareWorld({ env: { LOCAL_ENDPOINT: `${origin}/v1`, PANDO_AGENTS_CODER_MAXTOKENS: "200" } });
      const ask = async (...args) => JSON.parse((await world.run([...args, "-f", "json", "--max-steps", "3"])).stdout);
      const first = await ask("-p", "What is the capital of France?");
      console.log(first);
      expect(first.usage.input + first.usage.cacheRead).toBeGreaterThan(100);
      expect(first.usage.estimated).toBeUndefined();
      const second = await ask("--continue", "-p", "And of Italy?");
      console.log(second);
      expect(second.usage.cacheRead).toBeGreaterThan(100);
    },
    10 * MINUTES,
  );

  test(
    "says that a message is too long, and Pando stops with the server's own figure",
    async () => {
      await using world = bareWorld({ env: { LOCAL_ENDPOINT: `${origin}/v1` } });
      const { outcome, events } = await world.turn([], { prompt: "one two three ".repeat(3000) });
      console.log(outcome);
      expect(outcome).toMatchObject({
        status: "blocked",
        error: { code: "context_full", message: expect.stringContaining("room for 3072") },
      });
      expect(ofType(events, "retry")).toEqual([]);
    },
    MINUTES,
  );
});
