import { entriesOf } from "../platform/folders";
import type { Env } from "../platform/paths";
import { findProgram } from "../platform/server-process";
import type { Settings } from "../protocol/settings";
import { covers, type ServerSpec, serverSpecs } from "./presets";

/** Each level of `LSPActivateOn` includes those before it. */
const LEVELS = ["off", "edits", "reads", "workspace"] as const;

/** What wants a server. A `request` is a question that only the server can answer. */
export type Cause = "request" | "edits" | "reads" | "workspace";

export function mayStart({ lspAutoActivate, lspActivateOn }: Settings, spec: ServerSpec, cause: Cause): boolean {
  const level = LEVELS.indexOf(lspAutoActivate ? lspActivateOn : "off");
  return !spec.disabled && (spec.autostart || level >= LEVELS.indexOf(cause === "request" ? "edits" : cause));
}

/** Whether an installed server is configured, or suits the files at the project's top. It reads no other folder. */
export function suitsProject(settings: Settings, root: string, env: Env): boolean {
  const names = entriesOf(root).map(({ name }) => name);
  return serverSpecs(settings, names).some(
    (spec) => mayStart(settings, spec, "request") && findProgram(spec.command[0]!, root, env),
  );
}

/** Whether an installed server covers one of these files. */
export const hasServerFor = (names: string[], settings: Settings, root: string, env: Env): boolean =>
  serverSpecs(settings, names).some(
    (spec) => names.some((name) => covers(spec.files, name)) && findProgram(spec.command[0]!, root, env),
  );
