import { decodePasteBytes, type KeyBinding, type PasteEvent, type TextareaRenderable } from "@opentui/core";
import type { TextareaProps } from "@opentui/solid";
import { createSignal, useContext } from "solid-js";
import { useTui } from "../context";
import { InFront, typedBy, useKeys } from "../keys";
import { Label } from "./label";

const KEYS: KeyBinding[] = [
  { name: "home", action: "line-home" },
  { name: "end", action: "line-end" },
  { name: "_", ctrl: true, action: "undo" },
];

/** Terminals send a pasted line break as CR. */
export const pastedText = (bytes: Uint8Array): string =>
  Bun.stripANSI(decodePasteBytes(bytes))
    .replace(/\r\n?/g, "\n")
    .replace(/[\0-\x08\x0b-\x1f\x7f]/g, "");

/** An editable text in the theme's colours, which has the focus while it is in front. */
export function TextArea(props: TextareaProps) {
  const { colors, renderer } = useTui();
  const inFront = useContext(InFront);
  return (
    <textarea
      keyBindings={KEYS}
      textColor={colors().text}
      focusedTextColor={colors().text}
      placeholderColor={colors().muted}
      cursorColor={colors().accent}
      cursorStyle={{ style: "line", blinking: false }}
      focused={inFront()}
      onPaste={(event: PasteEvent) => (
        event.preventDefault(),
        renderer.currentFocusedEditor?.insertText(pastedText(event.bytes))
      )}
      {...props}
    />
  );
}

/** The caret as an index into `plainText`; the editor itself counts cells. */
export const caretOf = (area: TextareaRenderable): number => area.editBuffer.cellOffsetToStringIndex(area.cursorOffset);

export function moveCaret(area: TextareaRenderable, index: number): void {
  area.cursorOffset = area.editBuffer.stringIndexToCellOffset(index);
}

export function select(area: TextareaRenderable, start: number, end: number): void {
  area.setSelection(area.editBuffer.stringIndexToCellOffset(start), area.editBuffer.stringIndexToCellOffset(end));
}

/** One step for undo. The caret ends after the new text. */
export function replaceRange(area: TextareaRenderable, start: number, end: number, text: string): void {
  const old = area.plainText;
  area.clearSelection();
  area.replaceText(old.slice(0, start) + text + old.slice(end));
  moveCaret(area, start + text.length);
}

export function stepOver(
  area: TextareaRenderable,
  { start, end }: { start: number; end: number },
  by: 1 | -1,
  action: "move" | "delete",
): void {
  if (action === "delete") replaceRange(area, start, end, "");
  else moveCaret(area, by > 0 ? end : start);
}

let graphemes: Intl.Segmenter | undefined;

/**
 * Moves over or deletes the character beside the caret if it has several code points, and says whether it did. Left to
 * itself the editor splits a joined emoji wherever the terminal measures by code point, as tmux does.
 */
export function stepOverCluster(area: TextareaRenderable, by: 1 | -1, action: "move" | "delete"): boolean {
  const text = area.plainText;
  if (area.hasSelection() || !/[^\0-\u02ff]/.test(text)) return false;
  const caret = caretOf(area);
  const found = (graphemes ??= new Intl.Segmenter()).segment(text).containing(by > 0 ? caret : caret - 1);
  if (!found || Array.from(found.segment).length < 2) return false;
  stepOver(area, { start: found.index, end: found.index + found.segment.length }, by, action);
  return true;
}

interface FieldProps {
  placeholder?: string;
  initial?: string;
  /** Shows a dot for each character. */
  secret?: boolean;
  /** A paste keeps its line breaks. */
  keepsLines?: boolean;
  onInput?(text: string): void;
  onSubmit?(text: string): void;
}

/** One line of input. */
export function Field(props: FieldProps) {
  const [secret, setSecret] = createSignal("");
  let area!: TextareaRenderable;
  const value = () => (props.secret ? secret() : area.plainText);
  const showDots = (text: string) => {
    area.setText("•".repeat(setSecret(text).length));
    area.gotoBufferEnd();
  };
  useKeys((key, event) => {
    if (key === "enter" && props.onSubmit) props.onSubmit(value());
    else if (props.secret && typedBy(event)) showDots(secret() + typedBy(event));
    else if (props.secret && /^(backspace|ctrl\+[uw])$/.test(key))
      showDots(key === "backspace" ? secret().slice(0, -1) : "");
    // Editing here, rather than after the handlers, lets `onInput` see each key before the next arrives.
    else if (props.secret || /enter$|^(ctrl\+j|up|down)$/.test(key) || !isEdit(key, event))
      return /\+(enter|j)$/.test(key);
    else area.handleKeyPress(event);
    props.onInput?.(value());
    return true;
  });
  const paste = (event: PasteEvent) => {
    event.preventDefault();
    const text = pastedText(event.bytes)
      .trim()
      .replaceAll("\n", props.keepsLines ? "\n" : " ");
    if (props.secret) showDots(secret() + text);
    else area.insertText(text);
    props.onInput?.(value());
  };
  const start = (node: TextareaRenderable) => {
    area = node;
    area.setText(props.initial ?? "");
    area.gotoBufferEnd();
  };
  return (
    <box flexDirection="row" flexShrink={0}>
      <Label text="› " tone="accent" />
      <TextArea
        ref={start}
        flexGrow={1}
        flexBasis={0}
        maxHeight={4}
        wrapMode="char"
        placeholder={props.placeholder}
        onPaste={paste}
      />
    </box>
  );
}

const isEdit = (key: string, event: Parameters<typeof typedBy>[0]): boolean =>
  typedBy(event) !== undefined || /(backspace|delete)$|^ctrl\+[uwk]$/.test(key);
