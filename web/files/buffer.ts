import type { editor } from "monaco-editor/editor";
import { createSignal } from "solid-js";
import { call } from "../app/connection";
import type { Model, Monaco } from "./monaco";

/** Monaco has no grammar for these, but one that is close. */
const STAND_INS: [RegExp, string][] = [
  [/\.(jsonc?|webmanifest)$/, "javascript"],
  [/\.(toml|env)$/, "ini"],
];

const buffers = new Map<string, FileBuffer>();

/** The paths that have a tab. */
export const [tabs, setTabs] = createSignal<string[]>([]);

addEventListener("beforeunload", (event) => tabs().some(isDirty) && event.preventDefault());

export const isDirty = (path: string): boolean => buffers.get(path)?.dirty() ?? false;

export const pathOf = (uri: Model["uri"]): string => uri.path.slice(1);

/** A file's text in the editor. It outlives the page, so that looking elsewhere loses no edit. */
export class FileBuffer {
  viewState: editor.ICodeEditorViewState | null = null;
  readonly dirty: () => boolean;
  private readonly markSaved: (version: number) => void;

  constructor(
    readonly path: string,
    readonly model: Model,
    private hash: string | null,
  ) {
    const [version, setVersion] = createSignal(model.getAlternativeVersionId());
    const [saved, setSaved] = createSignal(version());
    model.onDidChangeContent(() => setVersion(model.getAlternativeVersionId()));
    this.dirty = () => version() !== saved();
    this.markSaved = setSaved;
  }

  /** Fails with code `conflict` if the file has changed since it was read, unless told to overwrite. */
  async save(overwrite = false): Promise<void> {
    const { path, model } = this;
    const [text, version] = [model.getValue(), model.getAlternativeVersionId()];
    const hash = overwrite
      ? await call("files.read", { path }).then(
          (file) => file.hash,
          () => null,
        )
      : this.hash;
    this.hash = (await call("files.write", { path, text, hash })).hash;
    this.markSaved(version);
  }

  /** Takes in what is on disk, as an edit that can be undone. Unsaved edits stay unless `discard`. */
  async reload(discard = false): Promise<void> {
    const { path, model, hash: known } = this;
    const { text, hash } = await call("files.read", { path });
    if (model.isDisposed() || this.hash !== known || (!discard && (this.dirty() || hash === known))) return;
    model.pushStackElement();
    model.pushEditOperations([], [{ range: model.getFullModelRange(), text }], () => null);
    model.pushStackElement();
    this.hash = hash;
    this.markSaved(model.getAlternativeVersionId());
  }
}

export async function bufferOf(monaco: Monaco, path: string): Promise<FileBuffer> {
  const file = buffers.has(path) ? undefined : await call("files.read", { path });
  if (file && !buffers.has(path)) {
    const language = STAND_INS.find(([pattern]) => pattern.test(path))?.[1];
    const model = monaco.editor.createModel(
      file.text,
      language,
      monaco.Uri.from({ scheme: "pando", path: `/${path}` }),
    );
    model.setEOL(monaco.editor.EndOfLineSequence.LF);
    buffers.set(path, new FileBuffer(path, model, file.hash));
  }
  return buffers.get(path)!;
}

export function closeBuffer(path: string): void {
  setTabs((all) => all.filter((each) => each !== path));
  buffers.get(path)?.model.dispose();
  buffers.delete(path);
}
