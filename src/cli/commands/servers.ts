import { type Command, defineCommand, type Flags, JSON_FLAG } from "../command";
import { LISTEN_FLAGS } from "../listen-flags";
import { MAIN_FLAGS } from "../main-flags";

export const ACP_PORT = 8765;

export const ACP_FLAGS = {
  transport: { value: "NAME", choices: ["stdio", "http"], description: "stdio, unless an address is given" },
  ...LISTEN_FLAGS,
  "max-sessions": { number: true, description: "The most sessions open at once; 0 means any" },
  "idle-timeout": { value: "TIME", description: "Free an unused session's servers after this long, such as 30m" },
  "auto-permission": { description: "Start sessions in mode max, which does not ask" },
} as const satisfies Flags;

export const MANAGE_FLAGS = {
  host: { value: "ADDRESS", description: "The server's address; loopback by default" },
  port: { number: true, value: "PORT", description: `Its port; ${ACP_PORT} by default` },
  ...JSON_FLAG,
} as const satisfies Flags;

const PRINT_TOKEN = { "print-token": { description: "Print the token for HTTP, and exit" } } as const satisfies Flags;

export const MCP_FLAGS = {
  "no-stdio": { description: "Serve only over HTTP" },
  "no-http": { description: "Serve only on stdin and stdout" },
  ...LISTEN_FLAGS,
  ...PRINT_TOKEN,
  "file-tools": { description: "Offer view, glob and grep" },
  "file-tools-write": { description: "Offer those, and edit and write" },
  "system-exec": { description: "Offer bash" },
  permission: { ...MAIN_FLAGS.permission, description: "What tools and tasks may do; limited by default" },
  model: { ...MAIN_FLAGS.model, description: "The model of tasks that name none" },
} as const satisfies Flags;

export const PROXY_FLAGS = {
  ...LISTEN_FLAGS,
  ...PRINT_TOKEN,
  "api-key": { value: "KEY", description: "The token that clients must send" },
  "api-key-file": { value: "FILE", description: "Read that token from this file" },
  model: { ...MAIN_FLAGS.model, description: "Serve requests that name no <provider>.<id> with this model" },
  "usage-log": { value: "FILE", description: "Log requests here, not in llm-proxy.jsonl in the state folder" },
  "log-bodies": { description: "Also log what was asked and answered" },
} as const satisfies Flags;

const acp = (name: string, summary: string): Command =>
  defineCommand({
    name,
    summary,
    details: `Over HTTP it listens at /acp on port ${ACP_PORT}, and "pando acp status" reports on it.`,
    flags: ACP_FLAGS,
    longLived: true,
    run: async (invocation) => (await import("../servers/acp")).runAcp(invocation),
  });

const manage = (verb: "status" | "sessions" | "stats" | "stop", summary: string): Command =>
  defineCommand({
    name: `acp ${verb}`,
    summary,
    flags: MANAGE_FLAGS,
    run: async (invocation) => (await import("../servers/acp-manage"))[verb](invocation),
  });

export const serversCommands: Command[] = [
  acp("acp", "Serve an editor over the Agent Client Protocol"),
  acp("acp start", "The same; with --transport http, a server for many clients"),
  manage("status", "Whether the ACP server over HTTP is running"),
  manage("sessions", "Its open sessions"),
  manage("stats", "Its counts and limits"),
  manage("stop", "Stop it"),
  defineCommand({
    name: "mcp-server",
    summary: "Offer tasks, conversion and the knowledge base to MCP clients",
    details: "It serves on stdio and at /mcp on port 9777, and ends with stdin unless --no-stdio is given.",
    flags: MCP_FLAGS,
    longLived: true,
    run: async (invocation) => (await import("../servers/mcp")).runMcpServer(invocation),
  }),
  defineCommand({
    name: "llm-proxy",
    summary: "Serve every configured model through the OpenAI and Anthropic APIs",
    details: "The port is 11434. Clients send the token as a bearer token or as x-api-key.",
    flags: PROXY_FLAGS,
    longLived: true,
    run: async (invocation) => (await import("../servers/proxy")).runProxy(invocation),
  }),
];
