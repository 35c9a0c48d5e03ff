import { call } from "../app/connection";
import { go } from "../app/router";
import { Field, Form, openDialog, textOfField } from "../ui/Dialog";

/** Writes a document. `existing` fixes its path; without it, no document is replaced. */
export function editDocument(start: { path: string; content: string; existing?: boolean }, saved: () => void): void {
  const submit = async (fields: FormData) => {
    const path = textOfField(fields, "path");
    const before = await call("kb.get", { path }).catch(() => undefined);
    // A name also finds a document in another folder, which this one would not replace.
    if (!start.existing && (before?.path === path || before?.path === `${path}.md`))
      throw new Error(`${before.path} exists already. Choose another path, or edit that.`);
    if (start.existing && before && before.content !== start.content)
      throw new Error("Someone else has changed this document. Copy your text, and open it again.");
    go("knowledge", (await call("kb.add", { path, content: textOfField(fields, "content") })).path);
    saved();
  };
  openDialog(start.existing ? "Edit document" : "New document", (close) => (
    <Form action="Save" submit={submit} close={close}>
      <Field label="Path">
        <input
          name="path"
          value={start.path}
          readOnly={start.existing}
          required
          autofocus={!start.path}
          placeholder="notes/topic.md"
        />
      </Field>
      <Field label="Markdown" help="Link to another document with [[its name]].">
        <textarea name="content" class="mono" rows={14} required autofocus={!!start.path} value={start.content} />
      </Field>
    </Form>
  ));
}

export const writeConcept = (concept: string, slug: string, saved: () => void): void =>
  editDocument({ path: `${slug}.md`, content: `# ${concept}\n\n` }, saved);
