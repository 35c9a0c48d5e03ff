import { createSignal } from "solid-js";
import type { SettingScope } from "../../src/protocol/methods/workspace";
import { call } from "../app/connection";
import { project } from "../app/workspace";
import { toast } from "../ui/toast";

/** The file that changes go to. */
export const [scope, setScope] = createSignal<SettingScope>("user");

/** Whatever shows settings reads `saves`, and so asks again after each. */
export const [saves, markSaved] = createSignal(undefined, { equals: false });

/** Saves a setting or, given no value, removes it. */
export async function saveSetting(path: string[], value: unknown): Promise<void> {
  const address = { path, scope: scope() };
  const { warning } = await (value === undefined
    ? call("settings.unset", address)
    : call("settings.set", { ...address, value }));
  toast(warning ?? "Saved", warning ? "warning" : "good");
  markSaved();
  project.refresh();
}
