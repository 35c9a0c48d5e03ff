import { common, createLowlight } from "lowlight";
import type { JSX } from "solid-js";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function draw(node: Node): JSX.Element {
  if (node.type !== "element") return "value" in node ? node.value : null;
  return <span class={(node.properties.className as string[]).join(" ")}>{node.children.map(draw)}</span>;
}

export const highlight = (text: string, language: string): JSX.Element =>
  lowlight.registered(language) ? lowlight.highlight(language, text).children.map(draw) : text;
