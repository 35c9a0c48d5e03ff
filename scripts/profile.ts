import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const LIMIT_MS = 20_000;

const MESSAGE = { type: "message", content: [{ type: "output_text", text: "Done" }] };
const CALL = { id: "1", function: { name: "bash", arguments: '{"command":"echo"}' } };

/** The shortest whole reply of each API. */
function replyTo(path: string, body: string): object[] {
  if (path.endsWith("/messages")) {
    return [
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Done" } },
      { type: "message_delta", delta: { stop_reason: "end_turn" } },
      { type: "message_stop" },
    ];
  }
  if (path.endsWith("/responses")) {
    return [
      { type: "response.output_text.delta", output_index: 0, delta: "Done" },
      { type: "response.output_item.done", output_index: 0, item: MESSAGE },
      { type: "response.completed", response: { status: "completed", output: [MESSAGE] } },
    ];
  }
  const delta =
    body.includes("use a tool") && !body.includes("tool_call_id") ? { tool_calls: [CALL] } : { content: "Done" };
  return [{ choices: [{ delta, finish_reason: "stop" }] }];
}

/**
 * Starts a binary in the usual ways, against a stand-in model on loopback, and returns its records of which functions
 * ran. A second build puts those side by side, so that a start touches fewer pages of the file.
 */
export async function recordProfiles(binary: string, scratch: string): Promise<string[]> {
  await using model = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => {
      const events = replyTo(request.url, await request.text()).map((event) => `data: ${JSON.stringify(event)}\n\n`);
      return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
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
      ANTHROPIC_BASE_URL: model.url.origin,
      ANTHROPIC_API_KEY: "none",
      OPENAI_BASE_URL: `${model.url}v1`,
      OPENAI_API_KEY: "none",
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
  for (const provider of ["anthropic", "openai"]) await run(["-p", "hello", "--model", provider]);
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
