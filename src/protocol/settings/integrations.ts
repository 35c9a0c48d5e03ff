import * as v from "valibot";
import { describe, duration, leavesProject, optional, section, setting, strings, wholeNumber } from "./setting";
import { isTable } from "./shape";

const HOOK_EVENTS = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"] as const;

const text = (description: string) => optional(v.string(), description);
const secret = (description: string) => optional(v.string(), `${description}, or env:NAME`, { secret: true });
const pairs = v.record(v.string(), v.string());

/** A list of `NAME=value`. Other agents' settings, which people paste, have a table. */
const variables = v.pipe(
  v.union([strings, pairs]),
  v.transform((given) => (Array.isArray(given) ? given : Object.entries(given).map((pair) => pair.join("=")))),
  v.metadata({ type: "array", item: v.string() }),
);

/** Switching a server off needs no trust. */
const doesMoreThanDisable = (server: unknown): boolean =>
  !isTable(server) || Object.entries(server).some(([key, value]) => key !== "disabled" || value !== true);

export const McpServerSettings = v.object({
  type: optional(
    v.picklist(["stdio", "streamable-http", "http", "sse"]),
    "The transport; if unset, stdio with a command and streamable-http with a URL",
  ),
  command: text("The program to start"),
  args: optional(strings, "Its arguments"),
  env: optional(variables, "Its variables, as NAME=value; a value may be env:NAME", { secret: true, mixed: true }),
  url: text("The server's address"),
  headers: optional(pairs, "Headers for every request; a value may be env:NAME", { secret: true, mixed: true }),
  timeout: optional(duration, "How long a call may go without progress; 2m if unset"),
  disabled: optional(v.boolean(), "Do not connect"),
  auth: optional(
    v.object({
      type: optional(
        v.picklist(["none", "bearer", "basic", "header", "oauth", "oauth_client_credentials"]),
        "How to sign in; if unset, bearer with a token, else OAuth when the server asks for it",
      ),
      token: secret("The token, for bearer and header"),
      username: text("The user name, for basic"),
      password: secret("The password, for basic"),
      headerName: text("The header that carries the token; X-API-Key if unset"),
      oauth: optional(
        v.object({
          clientId: text("The client's id, for servers that do not register clients themselves"),
          clientSecret: secret("The client's secret"),
          scopes: optional(strings, "The scopes to ask for"),
          callbackPort: optional(wholeNumber, "The loopback port that the browser returns to; any free one if unset"),
        }),
        "OAuth",
      ),
    }),
    "Credentials",
  ),
});

const LspServerSettings = v.object({
  command: text("The program; the preset's if unset. A program named here runs outside the sandbox"),
  args: optional(strings, "Its arguments"),
  languages: optional(strings, "File extensions or language names, such as .go or python"),
  filenames: optional(strings, "Whole file names, such as Dockerfile"),
  options: optional(v.unknown(), "The server's own settings and initialization options"),
  disabled: optional(v.boolean(), "Never start it"),
  autostart: optional(v.boolean(), "Start it with the TUI or a server, without waiting for a file"),
});

const Hook = v.object({
  event: describe(v.picklist(HOOK_EVENTS), "When it runs"),
  matcher: text("The tools that it is for, such as edit|write or mcp__*; all if unset"),
  command: describe(v.string(), "A shell command; it gets JSON on stdin"),
  timeout: setting(duration, "1m", "How long it may run"),
});

export type McpServerSettings = v.InferOutput<typeof McpServerSettings>;
export type LspServerSettings = v.InferOutput<typeof LspServerSettings>;
export type Hook = v.InferOutput<typeof Hook>;

const folders = (what: string) =>
  setting(strings, [], `More folders that hold ${what}`, { trust: leavesProject, merge: "append" });

export const integrationsSettings = {
  lspAutoActivate: setting(v.boolean(), true, "Start language servers on demand, by file type"),
  lspActivateOn: setting(
    v.picklist(["off", "edits", "reads", "workspace"]),
    "workspace",
    "What starts a language server: edits, also reads, or also changes by other programs",
    { trust: (value) => value === "reads" || value === "workspace" },
  ),
  lspStartupTimeout: setting(duration, "20s", "How long a language server may take to start"),
  lspDiagnosticsTimeout: setting(duration, "5s", "How long an edit waits for diagnostics at most"),
  lsp: setting(
    v.record(v.string(), describe(LspServerSettings, "A language server", { trust: doesMoreThanDisable })),
    {},
    "Language servers: changes to the presets, and others",
  ),
  mcpServers: setting(
    v.record(v.string(), describe(McpServerSettings, "An MCP server", { trust: doesMoreThanDisable })),
    {},
    "MCP servers whose tools, resources and prompts Pando uses",
  ),
  mcpStartupTimeout: setting(duration, "10s", "How long a headless run waits for MCP servers to connect"),
  toolDiscovery: section(
    {
      budget: setting(wholeNumber, 2000, "Tokens that MCP and rarely used tools may take in each request", {
        keepEmpty: true,
      }),
    },
    "Tools that are found on demand",
  ),
  skills: section(
    { enabled: setting(v.boolean(), true, "Offer skills"), paths: folders("skills") },
    "Instructions that the model loads when it needs them",
  ),
  persona: section(
    { active: text("The persona of sessions that name none"), paths: folders("personas") },
    "Roles that a session can take on",
  ),
  hooks: setting(v.array(describe(Hook, "A hook")), [], "Commands that run around tools, prompts and turns", {
    trust: true,
    merge: "append",
  }),
};
