import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const LIMIT_MS = 20_000;

const reply = (delta: object): Response =>
  new Response(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: "stop" }] })}\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });

/**
 * Starts a binary in the usual ways, against a stand-in model on loopback, and returns its records of which functions
 * ran. A second build puts those side by side, so that a start touches fewer pages of the file.
 */
export async function recordProfiles(binary: string, scratch: string): Promise<string[]> {
  const call = { id: "1", function: { name: "bash", arguments: '{"command":"echo"}' } };
  await using model = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => {
      const body = await request.text();
      return reply(
        body.includes("use a tool") && !body.includes("tool_call_id") ? { tool_calls: [call] } : { content: "Done" },
      );
    },
  });
  const cwd = join(scratch, "project");
  mkdirSync(cwd);
  const profiles: string[] = [];
  const run = async (args: string[], terminal?: Bun.TerminalOptions): Promise<void> => {
    const profile = join(scratch, `${profiles.length}.order`);
    const env = {
      HOME: scratch,
      PATH: process.env.PATH,
      TERM: "xterm-256color",
      LOCAL_ENDPOINT: `${model.url}v1`,
      PANDO_CONFIG_PARENT_SEARCH: "false",
      PANDO_NO_UPDATE_CHECK: "1",
      BUN_BYTECODE_ORDER_OUT: profile,
    };
    const options = {
      cwd,
      env,
      timeout: LIMIT_MS,
      killSignal: "SIGKILL",
      stdout: "ignore",
      stderr: "ignore",
      terminal,
    } as const;
    await Bun.spawn([binary, "--model", "local.model", ...args], options).exited;
    if (existsSync(profile)) profiles.push(profile);
    else console.error(`No profile of "pando ${args.join(" ")}", so that will start a little more slowly.`);
  };

  await run(["-p", "hello"]);
  await run(["-p", "use a tool"]);
  if (process.platform !== "win32") {
    let quitting: Timer | undefined;
    await run([], {
      data: (terminal) => void (quitting ??= setInterval(() => terminal.closed || terminal.write("\x03"), 300)),
    });
    clearInterval(quitting);
  }
  return profiles;
}
