import type { JSX } from "@opentui/solid";
import { createEffect, createMemo, createSignal, on, onCleanup, Show, useContext } from "solid-js";
import type { InputReply, InputRequest } from "../../protocol/input";
import { useTui } from "../context";
import { InFront, typedBy, useKeys } from "../keys";
import { Hints } from "../widgets/label";
import { Armed } from "./choices";
import { Permission } from "./permission";
import { Questions } from "./questions";

/** How long the keyboard must have been still, and the request on screen, before keys answer it. */
const STILL_MS = 700;
const SHOWN_MS = 250;

export interface RequestProps<Kind extends InputRequest["kind"]> {
  request: Extract<InputRequest, { kind: Kind }>;
  answer(reply: InputReply): void;
}

/**
 * Shows the session's first open request above the composer, and decides which of the two has the keyboard. Keys that
 * were meant for a message must never answer: the request gets them only by Tab, or when the draft is empty and
 * typing has paused, and it hands any text back.
 */
export function Request(props: { children: JSX.Element }) {
  const tui = useTui();
  const { session, size, colors } = tui;
  const inFront = useContext(InFront);
  const request = createMemo(() => session.view.requests[0]);
  const [armed, setArmed] = createSignal(false);
  let typedAt = -Infinity;
  let timer: Timer | undefined;

  function armLater(): void {
    clearTimeout(timer);
    if (!request() || armed()) return;
    timer = setTimeout(
      () => setArmed(inFront() && !tui.draft.text()),
      Math.max(SHOWN_MS, typedAt + STILL_MS - performance.now()),
    );
  }
  createEffect(on([request, inFront], () => (setArmed(false), armLater())));
  onCleanup(() => clearTimeout(timer));

  const composer = <InFront.Provider value={() => inFront() && !armed()}>{props.children}</InFront.Provider>;
  // This hears a key after the request, and before the composer.
  useKeys((key, event) => {
    if (key === "tab" && request()) {
      clearTimeout(timer);
      setArmed(true);
      return true;
    }
    if (typedBy(event) !== undefined) {
      typedAt = performance.now();
      setArmed(false);
    }
    armLater();
    return false;
  });
  tui.renderer.keyInput.on("paste", () => tui.renderer.currentFocusedEditor ?? setArmed(false));

  const Body = ({ shown }: { shown: InputRequest }) => {
    const answer = (reply: InputReply) =>
      tui.attempt(() => tui.client.call("session.answer", { session: session.id!, id: shown.id, reply }));
    return shown.kind === "permission" ? (
      <Permission request={shown} answer={answer} />
    ) : (
      <Questions request={shown} answer={answer} />
    );
  };
  const roomy = () => size().height >= 16;
  return (
    <>
      <Show when={request()} keyed>
        {(shown: InputRequest) => (
          <box
            border={roomy()}
            borderStyle="rounded"
            borderColor={armed() ? colors().accent : colors().border}
            paddingX={1}
            flexShrink={1}
            minHeight={2}
            overflow="hidden"
            onMouseDown={() => setArmed(true)}
          >
            <Armed.Provider value={armed}>
              <Body shown={shown} />
            </Armed.Provider>
            <Show when={roomy()}>
              <Hints
                keys={[
                  armed() ? ["↑↓ Enter", "choose"] : ["Tab", "to answer"],
                  ["Esc", shown.callId || shown.from ? "stop the turn" : "cancel"],
                ]}
              />
            </Show>
          </box>
        )}
      </Show>
      {composer}
    </>
  );
}
