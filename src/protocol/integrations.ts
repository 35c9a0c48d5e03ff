import * as v from "valibot";

const index = v.pipe(v.number(), v.integer(), v.minValue(0));

/** As in LSP: both count from 0, and `character` counts UTF-16 units. */
export const Position = v.object({ line: index, character: index });
export type Position = v.InferOutput<typeof Position>;

export interface Range {
  start: Position;
  end: Position;
}

export interface Diagnostic {
  range: Range;
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  code?: string;
}

export interface CodeLocation {
  /** Relative to the project if it is inside, else absolute. */
  path: string;
  range: Range;
}

export interface Completion {
  label: string;
  /** LSP's `CompletionItemKind`. */
  kind?: number;
  detail?: string;
  /** Plain text, to put in place of `range` or, without one, of the word at the cursor. */
  insertText: string;
  range?: Range;
  sortText?: string;
  filterText?: string;
}

export interface LspStatus {
  name: string;
  /** The program and its arguments. */
  command: string[];
  /** File extensions with their dot, and whole file names. */
  files: string[];
  installed: boolean;
  /** It has an entry in the settings. The others are presets as they come. */
  configured: boolean;
  autostart: boolean;
  state: "disabled" | "idle" | "starting" | "running" | "failed";
  error?: string;
}

export interface McpStatus {
  name: string;
  transport: "stdio" | "streamable-http" | "sse";
  /** The program, or the address without its query. */
  target: string;
  state: "disabled" | "idle" | "connecting" | "connected" | "needs_login" | "failed";
  /** The cause, with the end of what the server wrote to stderr. */
  error?: string;
  tools: string[];
  prompts: string[];
}

export interface JobInfo {
  id: string;
  session: string;
  command: string;
  state: "running" | "exited" | "stopped";
  exitCode: number | null;
  /** Milliseconds since 1970. */
  startedAt: number;
}

/** A skill or a persona. */
export interface GuideInfo {
  name: string;
  description: string;
  file: string;
}

export interface IntegrationCheck {
  name: string;
  ok: boolean;
  detail: string;
}
