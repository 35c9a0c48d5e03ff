import { For, type JSX } from "solid-js";
import { projectName } from "../app/workspace";
import { ProjectNotices } from "../ui/ProjectNotices";
import type { Chat } from "./chat";
import { NeedsModel } from "./NeedsModel";

const STARTERS = [
  "Explain how this project is organised",
  "Run the tests and fix what fails",
  "Review my uncommitted changes",
];

export function Welcome(props: { chat: Chat }): JSX.Element {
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
        <NeedsModel />
        <ProjectNotices />
      </div>
    </div>
  );
}
