import * as v from "valibot";
import {
  type CodeLocation,
  type Completion,
  type Diagnostic,
  type GuideInfo,
  type IntegrationCheck,
  type JobInfo,
  type LspStatus,
  type McpStatus,
  Position,
} from "../integrations";
import { McpServerSettings } from "../settings/integrations";
import { returns } from "./method";
import { SETTING_SCOPES, type SettingSaved } from "./workspace";

const name = v.string();
const session = v.string();
/** A file of the project. `text` is an editor's unsaved content. */
const buffer = { path: v.string(), text: v.optional(v.string()) };
const cursor = v.object({ ...buffer, position: Position });

export const integrationsMethods = {
  "integrations.check": {
    description: "Whether the sandbox works here, and what is known of language and MCP servers. It starts no server",
    params: v.object({}),
    result: returns<IntegrationCheck[]>(),
    readOnly: true,
  },
  "lsp.status": {
    description: "Every language server, preset or configured: whether it is installed, and its state",
    params: v.object({}),
    result: returns<LspStatus[]>(),
    readOnly: true,
  },
  "lsp.open": {
    description: "Say that the user opened or saved a file, which may start its language server",
    params: v.object({ path: v.string() }),
    result: returns<{ server: string | null }>(),
  },
  "lsp.restart": {
    description: "Stop a language server and forget its failures. The next file of its kind starts it",
    params: v.object({ name }),
    result: returns<LspStatus[]>(),
  },
  "lsp.diagnostics": {
    description: "A file's problems. Null if no server covers it, or none answered in time",
    params: v.object(buffer),
    result: returns<Diagnostic[] | null>(),
  },
  "lsp.hover": {
    description: "What is at a position, as Markdown",
    params: cursor,
    result: returns<{ markdown: string } | null>(),
  },
  "lsp.completion": { description: "Completions at a position", params: cursor, result: returns<Completion[]>() },
  "lsp.definition": { description: "Where a name is defined", params: cursor, result: returns<CodeLocation[]>() },
  "lsp.references": { description: "Where a name is used", params: cursor, result: returns<CodeLocation[]>() },
  "mcp.status": {
    description: "The project's MCP servers, and those of `session`. `connect` first waits for them to connect",
    params: v.object({ session: v.optional(session), connect: v.optional(v.boolean()) }),
    result: returns<McpStatus[]>(),
  },
  "mcp.add": {
    description: "Save an MCP server in the user's or the project's settings",
    params: v.object({
      name: v.pipe(name, v.regex(/^[\w-]+$/, "Use only letters, digits, _ and -")),
      server: McpServerSettings,
      scope: v.optional(v.picklist(SETTING_SCOPES), "user"),
    }),
    result: returns<SettingSaved>(),
  },
  "mcp.attach": {
    description: "Give one session MCP servers of its own for as long as it is open, and wait for them to connect",
    params: v.object({ session, servers: v.record(name, McpServerSettings) }),
    result: returns<McpStatus[]>(),
  },
  "mcp.reconnect": {
    description: "Connect to an MCP server afresh",
    params: v.object({ name }),
    result: returns<McpStatus>(),
  },
  "mcp.login": {
    description: "Begin to sign in to an MCP server. The user opens `url`; null if no browser is needed",
    params: v.object({ name }),
    result: returns<{ url: string | null }>(),
  },
  "mcp.awaitLogin": {
    description: "Wait until the sign-in that `mcp.login` began has ended, and connect",
    params: v.object({ name }),
    result: returns<McpStatus>(),
  },
  "mcp.logout": {
    description: "Forget the OAuth tokens of an MCP server",
    params: v.object({ name }),
    result: returns<McpStatus>(),
  },
  "job.list": {
    description: "Background commands in this process: one session's, or all",
    params: v.object({ session: v.optional(session) }),
    result: returns<JobInfo[]>(),
    readOnly: true,
  },
  "job.output": {
    description: "The end of a job's output",
    params: v.object({ session, id: v.string() }),
    result: returns<{ text: string }>(),
    readOnly: true,
  },
  "job.detach": {
    description: "Let the command that a session is waiting for run on as a job, without a time limit",
    params: v.object({ session }),
    result: returns<JobInfo[]>(),
  },
  "job.stop": {
    description: "End a job with all that it started",
    params: v.object({ session, id: v.string() }),
    result: returns<JobInfo>(),
  },
  "skill.list": {
    description: "The skills on offer",
    params: v.object({}),
    result: returns<GuideInfo[]>(),
    readOnly: true,
  },
  "persona.list": {
    description: 'The personas. `session.configure` picks one by its name, or "none"',
    params: v.object({}),
    result: returns<GuideInfo[]>(),
    readOnly: true,
  },
};
