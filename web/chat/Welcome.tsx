import { For, type JSX, Show } from "solid-js";
import { call } from "../app/connection";
import { href } from "../app/router";
import { projectName } from "../app/workspace";
import { ProjectNotices } from "../ui/ProjectNotices";
import type { Chat } from "./chat";
import { query } from "../app/query";

const STARTERS = [
  "Explain how this project is organised",
  "Run the tests and fix what fails",
  "Review my uncommitted changes",
];

export function Welcome(props: { chat: Chat }): JSX.Element {
  const providers = query(() => call("provider.list", {}));
  const start = (text: string) => {
    props.chat.draft.setText(text);
    document.querySelector<HTMLElement>(".composer textarea")?.focus();
  };
  return (
    <div class="scroll grow welcome">
      <div class="column stack">
        <img src="/icon.svg" alt="" width="52" height="52" />
        <h2>What shall we do in {projectName() || "this project"}?</h2>
        <p class="muted">
          <kbd>@</kbd> adds a file, <kbd>/</kbd> lists commands and <kbd>!</kbd> runs one in the shell.
        </p>
        <div class="row wrap">
          <For each={STARTERS}>{(text) => <button onClick={() => start(text)}>{text}</button>}</For>
        </div>
        <Show when={providers.data()?.every(({ usable, configured }) => !usable || !configured)}>
          <div class="notice warning row">
            <span class="grow">Pando needs a model to work with.</span>
            <a class="button" href={href("settings", "accounts")}>
              Connect a provider
            </a>
          </div>
        </Show>
        <ProjectNotices />
      </div>
    </div>
  );
}
