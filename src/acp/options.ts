import type * as Acp from "@agentclientprotocol/sdk";
import { PandoError } from "../protocol/errors";
import type { ModelInfo } from "../protocol/models";
import { EFFORTS, PERMISSION_MODES, type PermissionMode, type SessionConfig } from "../protocol/session";

const MODES: Record<PermissionMode, Omit<Acp.SessionMode, "id">> = {
  plan: { name: "Plan", description: "Reads and plans, and changes nothing" },
  ask: { name: "Ask", description: "Asks before edits and before commands that may change something" },
  limited: { name: "Limited", description: "Edits the project and runs commands in the sandbox unasked" },
  max: { name: "Max", description: "Does all but the catastrophic unasked" },
};

export const modeState = (currentModeId: PermissionMode): Acp.SessionModeState => ({
  currentModeId,
  availableModes: PERMISSION_MODES.map((id) => ({ id, ...MODES[id] })),
});

/** The editor's pickers. One with nothing to show is left out. */
export function configOptions(mode: PermissionMode, config: SessionConfig, models: ModelInfo[]) {
  const select = (
    id: string,
    name: string,
    category: string,
    current: string,
    all: Acp.SessionConfigSelectOption[],
  ) => {
    const options = all.some(({ value }) => value === current) ? all : [{ value: current, name: current }, ...all];
    return { type: "select" as const, id, name, category, currentValue: current, options };
  };
  const modes = PERMISSION_MODES.map((value) => ({ value, ...MODES[value] }));
  const pickers = [select("mode", "Mode", "mode", mode, modes)];
  const model = config.model ?? models.find(({ isDefault }) => isDefault)?.name;
  if (!model) return pickers;
  const names = models.map(({ name, label, account }) => ({
    value: name,
    name: label ? `${label} (${account})` : name,
  }));
  pickers.push(select("model", "Model", "model", model, names));
  const efforts = models.find(({ name }) => name === model)?.efforts ?? EFFORTS;
  const levels = efforts.map((value) => ({ value, name: value }));
  if (levels.length) pickers.push(select("effort", "Effort", "thought_level", config.effort ?? "default", levels));
  return pickers;
}

/** The change to a session that a picker's value means. */
export function configFor(id: string, value: string | boolean): SessionConfig {
  const oneOf = <T extends string>(allowed: readonly T[], given: unknown): T => {
    if (allowed.includes(given as T)) return given as T;
    throw new PandoError("usage", `There is no ${id} "${String(given)}". Choose from ${allowed.join(", ")}.`);
  };
  // `agent` is the Go program's name for it, and editors remember it.
  if (id === "mode") return { mode: oneOf(PERMISSION_MODES, value === "agent" ? "max" : value) };
  if (id === "effort") return value === "default" ? {} : { effort: oneOf(EFFORTS, value) };
  if (id === "model" && typeof value === "string" && value.trim()) return { model: value };
  throw new PandoError("usage", `"${id}" cannot be set to that. The options are mode, model and effort.`);
}
