import { Copy } from "lucide-static";
import { createSignal, type JSX } from "solid-js";
import { copyText } from "./clipboard";
import { IconButton } from "./Icon";

const MOST_HIGHLIGHTED_CHARS = 30_000;

const [highlighter, setHighlighter] = createSignal<typeof import("./highlight")>();
let loading: Promise<unknown> | undefined;

/** Plain until the grammars have loaded, which is on first use. */
export function highlighted(text: string, language: string | undefined): JSX.Element {
  if (!language || text.length > MOST_HIGHLIGHTED_CHARS) return text;
  loading ??= import("./highlight").then(setHighlighter, () => (loading = undefined));
  return highlighter()?.highlight(text, language.toLowerCase()) ?? text;
}

export const CodeBlock = (props: { text: string; language?: string; plain?: boolean }): JSX.Element => (
  <div class="code">
    <pre tabIndex={0}>{highlighted(props.text, props.plain ? undefined : props.language)}</pre>
    <IconButton icon={Copy} label="Copy code" onClick={() => copyText(props.text)} />
  </div>
);
