import { common, createLowlight, type Node } from "./lowlight";
import type { Tone } from "./theme";
import type { Span } from "./widgets/label";

const TONES: Record<string, Tone> = {
  keyword: "keyword",
  "selector-tag": "keyword",
  doctag: "keyword",
  meta: "keyword",
  string: "string",
  regexp: "string",
  number: "number",
  literal: "number",
  symbol: "number",
  bullet: "number",
  "template-variable": "number",
  variable: "number",
  title: "name",
  section: "name",
  name: "name",
  attr: "name",
  attribute: "name",
  "selector-class": "name",
  "selector-id": "name",
  type: "type",
  built_in: "type",
  comment: "muted",
  quote: "muted",
  addition: "success",
  deletion: "error",
  subst: "text",
};

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte", "astro"], json: ["json5", "jsonl"] });

function spansOf(node: Node, tone: Tone): Span[] {
  if (node.type === "text") return [[node.value, tone]];
  const [kind = ""] = node.properties.className;
  return node.children.flatMap((child) => spansOf(child, TONES[kind.slice("hljs-".length)] ?? tone));
}

export const colorCode = (code: string, language: string): Span[] =>
  lowlight.registered(language)
    ? lowlight.highlight(language, code).children.flatMap((node) => spansOf(node, "text"))
    : [[code, "text"]];
