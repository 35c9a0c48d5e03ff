import type { KeyEvent } from "@opentui/core";
import { type Accessor, createContext, onCleanup, useContext } from "solid-js";
import { useTui } from "./context";

/** Returns true if it took the key. `key` is as `keyName` gives it. */
export type KeyHandler = (key: string, event: KeyEvent) => boolean | undefined;

const NAMES: Record<string, string> = { return: "enter", kpenter: "enter", linefeed: "ctrl+j", escape: "esc" };

/** Such as `ctrl+p` or `shift+tab`. A shortcut goes by the key's place, so that it works in any layout. */
export function keyName({ name, baseCode, ctrl, meta, shift, super: command }: KeyEvent): string {
  const placed = (ctrl || meta) && baseCode && name.charCodeAt(0) > 127 ? String.fromCodePoint(baseCode) : name;
  const modifiers = [ctrl && "ctrl+", meta && "alt+", command && "super+", shift && "shift+"].filter(Boolean).join("");
  return modifiers + (NAMES[placed] ?? placed.toLowerCase());
}

/** The text that a key types, if it types any. */
export const typedBy = ({ ctrl, meta, super: command, name, sequence }: KeyEvent): string | undefined =>
  ctrl || meta || command ? undefined : name === "space" ? " " : /^[^\0-\x1f\x7f]+$/.exec(sequence)?.[0];

/** `ctrl+p` as `Ctrl+P`. */
export const keyLabel = (key: string): string => key.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

/** Whether the screen or dialog that a component is in is the one in front. */
export const InFront = createContext<Accessor<boolean>>(() => true);

/** Listens while the component is in front. The latest listener is asked first, and the focused input last. */
export function useKeys(handler: KeyHandler): void {
  const { keyHandlers } = useTui();
  const inFront = useContext(InFront);
  const listener: KeyHandler = (key, event) => inFront() && handler(key, event);
  keyHandlers.unshift(listener);
  onCleanup(() => keyHandlers.splice(keyHandlers.indexOf(listener), 1));
}

/** A handler that takes the keys in a table, unless their function returns false. */
export const bindings =
  (table: Record<string, () => unknown>): KeyHandler =>
  (key) =>
    Object.hasOwn(table, key) && table[key]!() !== false;

/** Keys that move through a list. */
export const listKeys = (move: (by: number) => unknown): Record<string, () => unknown> => ({
  up: () => move(-1),
  down: () => move(1),
  "ctrl+p": () => move(-1),
  "ctrl+n": () => move(1),
});
