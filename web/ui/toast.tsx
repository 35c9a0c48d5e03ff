import { X } from "lucide-static";
import { createSignal, For, type JSX } from "solid-js";
import { messageOf } from "../../src/protocol/errors";
import { IconButton } from "./Icon";

const SHOWN_MS = { good: 2500, warning: 10_000, error: 15_000 };

interface Toast {
  text: string;
  tone: keyof typeof SHOWN_MS;
}

const [toasts, setToasts] = createSignal<Toast[]>([]);
const dismiss = (gone: Toast) => setToasts((all) => all.filter((each) => each !== gone));

export function toast(text: string, tone: Toast["tone"] = "good"): void {
  const added = { text, tone };
  setToasts((all) => [...all.filter((each) => each.text !== text).slice(-3), added]);
  setTimeout(() => dismiss(added), SHOWN_MS[tone]);
}

/** Does what the user asked for. If that fails, it shows why and gives undefined. */
export const attempt = <T,>(action: () => Promise<T>): Promise<T | undefined> =>
  action().catch((error: unknown) => void toast(messageOf(error), "error"));

export const Toasts = (): JSX.Element => (
  <div class="toasts" role="status">
    <For each={toasts()}>
      {(each) => (
        <div class="toast">
          <span class={`dot ${each.tone}`} />
          <span class="grow">{each.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(each)} />
        </div>
      )}
    </For>
  </div>
);
