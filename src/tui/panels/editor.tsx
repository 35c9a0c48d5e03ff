import { SyntaxStyle, type TextareaRenderable } from "@opentui/core";
import { createEffect, createSignal, onCleanup } from "solid-js";
import { PandoError } from "../../protocol/errors";
import type { FileContent } from "../../protocol/methods/workspace";
import { Vim } from "../composer/vim";
import { indentOf } from "../composer/vim-rewrites";
import { type Tui, useTui } from "../context";
import { highlightLines, languageOf } from "../highlight";
import { bindings, typedBy, useKeys } from "../keys";
import { Dialog } from "../widgets/dialog";
import { TextArea } from "../widgets/input";
import { Menu } from "../widgets/picker";

const RECOLOR_MS = 150;

export async function editFile(tui: Tui, path: string): Promise<void> {
  const file = await tui.client.call("files.read", { path });
  if (file.text.includes("\r"))
    throw new PandoError("usage", `${path} has carriage returns that saving here would change. Use another editor.`);
  tui.open(() => <FileEditor file={file} />);
  await tui.client.call("lsp.open", { path });
}

function FileEditor({ file }: { file: FileContent }) {
  const tui = useTui();
  const { path } = file;
  let { hash } = file;
  async function write(text: string): Promise<void> {
    ({ hash } = await tui.client.call("files.write", { path, text, hash }));
    tui.notify(`Saved ${path}`);
    tui.attempt(() => tui.client.call("lsp.open", { path }));
  }
  /** Resolves to whether it was saved. A file that changed meanwhile is overwritten only if the user says so. */
  const save = (text: string) =>
    write(text).catch(async (error: unknown) => {
      if (!(error instanceof PandoError) || error.code !== "conflict") throw error;
      const overwritten = Promise.withResolvers<void>();
      const overwrite = async () => {
        ({ hash } = await tui.client.call("files.read", { path }));
        overwritten.resolve(write(text));
      };
      tui.open(() => (
        <Menu
          title={`${path} has changed since you opened it`}
          choices={[{ label: "Go on editing" }, { label: "Overwrite it", run: overwrite }]}
        />
      ));
      return overwritten.promise;
    });
  return <Editor title={path} text={file.text} language={languageOf(path)} save={save} />;
}

interface EditorProps {
  title: string;
  text: string;
  language?: string;
  /** Resolves only if the text was saved. */
  save(text: string): Promise<void>;
  closeOnSave?: boolean;
}

/** Edits a text in the whole window, and lets no change be lost unasked. */
export function Editor(props: EditorProps) {
  const tui = useTui();
  const { colors, renderer, project } = tui;
  let area!: TextareaRenderable;
  let saved = "";
  const [changed, setChanged] = createSignal(false);
  const [rested, setRested] = createSignal(props.text);
  const vim = new Vim(() => area, "normal", props.text);
  const style = SyntaxStyle.fromStyles(
    Object.fromEntries(Object.entries(colors()).map(([tone, fg]) => [tone, { fg }])),
    renderer.nativeScene,
  );
  let timer: Timer | undefined;
  onCleanup(() => clearTimeout(timer));

  createEffect(() => {
    area.clearAllHighlights();
    highlightLines(rested(), props.language ?? "").forEach((spans, line) => {
      let end = 0;
      for (const [text, tone] of spans) {
        const start = end;
        end += area.editBuffer.measureText(text);
        if (tone !== "text") area.addHighlight(line, { start, end, styleId: style.getStyleId(tone)! });
      }
    });
  });
  function edited(): void {
    clearTimeout(timer);
    timer = setTimeout(() => setChanged(setRested(area.plainText) !== saved), RECOLOR_MS);
  }

  async function save(andClose = props.closeOnSave): Promise<void> {
    const text = area.plainText;
    await props.save(text);
    saved = text;
    if (andClose) tui.close();
    else edited();
  }
  function leave(): void {
    if (area.plainText === saved) return tui.close();
    const choices = [
      { label: "Save", run: () => save(true) },
      { label: "Discard the changes", run: tui.close },
      { label: "Go on editing" },
    ];
    tui.open(() => <Menu title="There are unsaved changes" choices={choices} />);
  }
  const page = (move: () => void) => () => Array.from({ length: area.height - 1 }, move);
  const keys = bindings({
    "ctrl+s": () => tui.attempt(() => save()),
    esc: leave,
    "ctrl+c": leave,
    tab: () => area.insertText(indentOf(props.text)),
    pageup: page(() => area.moveCursorUp()),
    pagedown: page(() => area.moveCursorDown()),
  });
  useKeys((key, event) => (project.settings.vim && vim.press(key, typedBy(event))) || keys(key, event));

  const start = (node: TextareaRenderable) => {
    area = node;
    area.setText(props.text);
    saved = area.plainText;
  };
  const isBlock = () => project.settings.vim && vim.mode !== "insert";
  return (
    <Dialog
      title={`${props.title}${changed() ? " (changed)" : ""}${project.settings.vim ? `  ${vim.mode}` : ""}`}
      hints={[
        ["Ctrl+S", "save"],
        ["Ctrl+-", "undo"],
      ]}
      full
    >
      <line_number fg={colors().muted} flexGrow={1} flexBasis={0}>
        <TextArea
          ref={start}
          flexGrow={1}
          height="100%"
          syntaxStyle={style}
          wrapMode="char"
          cursorStyle={{ style: isBlock() ? "block" : "line", blinking: false }}
          onContentChange={edited}
        />
      </line_number>
    </Dialog>
  );
}
