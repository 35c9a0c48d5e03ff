import { createRenderEffect, createRoot, createSignal } from "solid-js";
import { recall, remember } from "./storage";

const system = matchMedia("(prefers-color-scheme: dark)");
const [systemDark, setSystemDark] = createSignal(system.matches);
system.addEventListener("change", ({ matches }) => setSystemDark(matches));
const [chosen, choose] = createSignal(recall("theme"));

export const isDark = (): boolean => (chosen() ? chosen() === "dark" : systemDark());

/** Switching to what the system has anyway follows the system again. */
export function toggleTheme(): void {
  const dark = !isDark();
  remember("theme", choose(dark === systemDark() ? undefined : dark ? "dark" : "light"));
}

/** The page's colours, for what does not draw with CSS. */
export const palette = (): { background: string; foreground: string } =>
  isDark() ? { background: "#141715", foreground: "#e4e9e5" } : { background: "#ffffff", foreground: "#1c221e" };

export const MONOSPACE = 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';

createRoot(() =>
  createRenderEffect(() => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    document.querySelector('meta[name="theme-color"]')?.setAttribute("content", palette().background);
  }),
);
