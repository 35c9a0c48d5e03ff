import { type MarkdownInlineHook, type MarkdownOptions, TextRenderable } from "@opentui/core";
import { createMemo } from "solid-js";
import { inert } from "../../client/text";
import { useTui } from "../context";
import { canHighlight, highlight } from "../highlight";
import { styledText } from "./label";

/** Entities can spell control characters, and a link can name any scheme. */
const defuse: MarkdownInlineHook = (spans) =>
  spans.map(({ link, ...span }) => ({
    ...span,
    text: inert(span.text),
    link: link && /^https?:\/\/[!-~]+$/i.test(link.url) ? link : undefined,
  }));
const MAY_NEED_DEFUSING = ["&", "]", "<"];

export function Markdown(props: { text: string; streaming?: boolean }) {
  const { colors, renderer, markdownStyle } = useTui();
  // Code has no gutter and no padding, so that a selection of it is the source.
  const renderBlock = createMemo((): MarkdownOptions["renderBlock"] => {
    const palette = colors();
    canHighlight();
    const draw: MarkdownOptions["renderBlock"] = ({ kind, text, lang = "" }) =>
      kind === "code"
        ? new TextRenderable(renderer, {
            content: styledText(highlight(text.replace(/\n$/, ""), lang.toLowerCase()), palette),
            wrapMode: "char",
            flexShrink: 0,
            marginLeft: 2,
          })
        : undefined;
    return Object.assign(draw, { codeBlockOnly: true });
  });
  return (
    <markdown
      syntaxStyle={markdownStyle()}
      fg={colors().text}
      renderBlock={renderBlock()}
      inlineHookFilter={MAY_NEED_DEFUSING}
      inlineHook={defuse}
      tableOptions={{ widthMode: "content", cellPaddingX: 1, borderStyle: "rounded" }}
      streaming={props.streaming ?? false}
      content={inert(props.text)}
      flexShrink={0}
    />
  );
}
