import type * as Api from "monaco-editor/editor";
import { palette } from "../app/theme";
import { connectLanguageServers } from "./language";

export type Monaco = typeof Api;
export type Model = Api.editor.ITextModel;
export type Editor = Api.editor.IStandaloneCodeEditor;

let loading: Promise<Monaco> | undefined;

export function loadMonaco(): Promise<Monaco> {
  loading ??= load();
  loading.catch(() => (loading = undefined));
  return loading;
}

async function load(): Promise<Monaco> {
  const getWorker = () => new Worker(MONACO_FILES.worker, { type: "module" });
  Object.assign(globalThis, { MonacoEnvironment: { getWorker } });
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: MONACO_FILES.style });
  const styled = new Promise((resolve) => (link.onload = link.onerror = resolve));
  document.head.append(link);
  const [monaco] = await Promise.all([import(`${location.origin}${MONACO_FILES.script}`) as Promise<Monaco>, styled]);
  // Monaco leaves these unhandled whenever a file is switched while it works on it.
  addEventListener(
    "unhandledrejection",
    (event) => (event.reason as Error)?.name === "Canceled" && event.preventDefault(),
  );
  connectLanguageServers(monaco);
  return monaco;
}

export function applyTheme(monaco: Monaco, dark: boolean): void {
  const colors = { "editor.background": palette().background };
  monaco.editor.defineTheme("pando", { base: dark ? "vs-dark" : "vs", inherit: true, rules: [], colors });
  monaco.editor.setTheme("pando");
}
