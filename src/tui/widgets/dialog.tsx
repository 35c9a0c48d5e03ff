import type { JSX } from "@opentui/solid";
import { ErrorBoundary, For, Show, untrack } from "solid-js";
import { messageOf } from "../../protocol/errors";
import { type Notice, useTui } from "../context";
import { bindings, InFront, useKeys } from "../keys";
import { Field } from "./input";
import { Hints, Label } from "./label";

export interface DialogProps {
  title: string;
  hints?: Parameters<typeof Hints>[0]["keys"];
  /** It takes the whole window. */
  full?: boolean;
  children?: JSX.Element;
}

export function Dialog(props: DialogProps) {
  const { colors, size } = useTui();
  const fills = () => props.full || size().height < 12;
  const top = () => (fills() ? 0 : Math.max(1, Math.floor((size().height - 30) / 3)));
  return (
    <box
      width={fills() ? "100%" : Math.min(size().width, 96)}
      height={fills() ? "100%" : "auto"}
      maxHeight={size().height - top() - (fills() ? 0 : 1)}
      marginTop={top()}
      border
      borderStyle="rounded"
      borderColor={colors().accent}
      backgroundColor={colors().background}
      paddingX={1}
      overflow="hidden"
    >
      <Label text={[[props.title, "accent", "bold"]]} line flexShrink={0} />
      <box flexGrow={1} flexShrink={1} minHeight={1}>
        {props.children}
      </box>
      <Show when={size().height >= 12}>
        <NoticeLine />
        <Hints keys={[...(props.hints ?? []), ["Esc", "close"]]} />
      </Show>
    </box>
  );
}

export function NoticeLine() {
  const { notice } = useTui();
  return (
    <Show when={notice()}>
      {(shown: () => Notice) => (
        <Label text={shown().text} tone={shown().level === "info" ? "muted" : shown().level} maxHeight={5} />
      )}
    </Show>
  );
}

/** The open dialogs. Those behind the front one are hidden, and keep their state. */
export function Dialogs() {
  const tui = useTui();
  const Layer = (props: { draw: () => JSX.Element }) => {
    useKeys(bindings({ esc: tui.close, "ctrl+c": tui.close }));
    const fault = (error: unknown) => (
      <Dialog title="This is a fault in Pando">
        <Label text={messageOf(error)} tone="error" />
      </Dialog>
    );
    return <ErrorBoundary fallback={fault}>{untrack(props.draw)}</ErrorBoundary>;
  };
  return (
    <For each={tui.dialogs()}>
      {(dialog) => {
        const inFront = () => tui.dialogs().at(-1) === dialog;
        return (
          <box position="absolute" width="100%" height="100%" alignItems="center" zIndex={10} visible={inFront()}>
            <InFront.Provider value={inFront}>
              <Layer draw={dialog} />
            </InFront.Provider>
          </box>
        );
      }}
    </For>
  );
}

interface AskProps extends Pick<Parameters<typeof Field>[0], "initial" | "placeholder" | "secret"> {
  title: string;
  about?: string;
  /** The dialog closes when this succeeds, and shows why if it fails. It may return the dialog to go on to. */
  save(text: string): Promise<(() => JSX.Element) | void>;
}

/** Asks for one line. */
export function Ask(props: AskProps) {
  const tui = useTui();
  const submit = (text: string) =>
    tui.attempt(async () => {
      const front = tui.dialogs().at(-1);
      tui.notify(undefined);
      const next = await props.save(text.trim());
      if (front !== tui.dialogs().at(-1)) return;
      tui.close();
      if (next) tui.open(next);
    });
  return (
    <Dialog title={props.title} hints={[["Enter", "save"]]}>
      <Show when={props.about}>
        <Label text={props.about ?? ""} tone="muted" />
      </Show>
      <box marginY={1} flexShrink={0}>
        <Field initial={props.initial} placeholder={props.placeholder} secret={props.secret} onSubmit={submit} />
      </box>
    </Dialog>
  );
}
