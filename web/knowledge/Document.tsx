import { Pencil, Trash2 } from "lucide-static";
import { For, type JSX, Show } from "solid-js";
import { ago } from "../../src/client/figures";
import type { KbDocument } from "../../src/protocol/methods/knowledge";
import { call } from "../app/connection";
import { go, href } from "../app/router";
import { confirmThen } from "../ui/Dialog";
import { IconButton } from "../ui/Icon";
import { Markdown } from "../ui/Markdown";
import { editDocument, writeConcept } from "./edit";

export function Document(page: KbDocument, changed: () => void): JSX.Element {
  const { path, content, links, backlinks, tags } = page;
  const wikiLink = (inner: string) => {
    const [target = "", label = target] = inner.split("|").map((part) => part.trim());
    const link = links?.find((each) => each.target === target);
    if (!link || link.path) return <a href={href("knowledge", link?.path ?? target)}>{label}</a>;
    return (
      <button class="wanted" title="Not written yet" onClick={() => writeConcept(target, link.slug, changed)}>
        {label}
      </button>
    );
  };
  const relativeLink = (target: string) => `#/knowledge${new URL(target, `kb:/${path}`).pathname}`;
  const remove = () =>
    confirmThen("Delete document?", `The file ${path} will be deleted.`, "Delete", async () => {
      await call("kb.delete", { path });
      go("knowledge");
      changed();
    });
  return (
    <>
      <div class="row wrap">
        <small class="clip grow">
          {path} · {ago(page.updatedAt)}
        </small>
        <For each={page.outdated ? ["outdated", ...tags] : tags}>{(tag) => <span class="badge">{tag}</span>}</For>
        <Show when={!page.metadata.converted}>
          <IconButton
            icon={Pencil}
            label="Edit"
            onClick={() => editDocument({ path, content, existing: true }, changed)}
          />
          <IconButton icon={Trash2} label="Delete" onClick={remove} />
        </Show>
      </div>
      <article class="document">
        <Markdown text={content} isDocument wikiLink={links && wikiLink} relativeLink={relativeLink} />
      </article>
      <Show when={backlinks}>
        <h2 class="caption">Backlinks</h2>
        <ul class="card rows">
          <For each={backlinks} fallback={<li class="muted">No document links here.</li>}>
            {(from) => (
              <li>
                <a href={href("knowledge", from.path)}>{from.path}</a>
                <small class="clip">{from.label}</small>
              </li>
            )}
          </For>
        </ul>
      </Show>
    </>
  );
}
