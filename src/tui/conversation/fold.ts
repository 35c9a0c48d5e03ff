import { createEffect, createSignal, on } from "solid-js";
import { useTui } from "../context";

/** Whether one item is shown in full. A click turns it; Ctrl+O turns them all. */
export function createFold() {
  const { expanded, renderer } = useTui();
  const [open, setOpen] = createSignal(expanded());
  createEffect(on(expanded, (all) => setOpen(all), { defer: true }));
  return { open, click: () => renderer.getSelection()?.getSelectedText() || setOpen(!open()) };
}
