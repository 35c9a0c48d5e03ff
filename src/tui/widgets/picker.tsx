import type { JSX } from "@opentui/solid";
import { createEffect, createMemo, createSignal, on, Show } from "solid-js";
import { rank } from "../../client/completion";
import { useTui } from "../context";
import { bindings, keyLabel, listKeys, useKeys } from "../keys";
import { Dialog } from "./dialog";
import { Field } from "./input";
import { Label } from "./label";
import { createCursor, List, type Row } from "./list";

const MOST_ROWS = 18;

export interface PickerProps<T> {
  title: string;
  /** Undefined while they load. */
  items: readonly T[] | undefined;
  row(item: T): Row;
  onPick(item: T): unknown;
  /** What picking does, for the hint. */
  verb?: string;
  /** What the typed text is matched against, the most telling first. Without these or `onQuery` there is no search. */
  search?: ((item: T) => string)[];
  onQuery?(query: string): void;
  /** The item to start on. */
  current?(item: T): boolean;
  /** Other things to do with the chosen item, by key. */
  keys?: Record<string, [label: string, run: (item: T) => unknown]>;
  empty?: string;
  /** Two lines about the chosen item. */
  about?(item: T): string;
  /** Shown below a short list, in the rest of the window. */
  preview?(item: T): JSX.Element;
  onMove?(item: T | undefined): void;
  /** Shown above the list. */
  children?: JSX.Element;
}

/** A dialog to choose one of a list. */
export function Picker<T>(props: PickerProps<T>) {
  const tui = useTui();
  const [query, setQuery] = createSignal("");
  const items = createMemo(() =>
    props.search ? rank(query(), props.items ?? [], ...props.search) : (props.items ?? []),
  );
  const cursor = createCursor(() => items().length);
  const chosen = createMemo(() => items()[cursor.at()]);
  const room = () => (props.preview ? Math.floor(tui.size().height / 6) : tui.size().height - (props.about ? 13 : 11));
  const height = () => Math.max(1, Math.min(MOST_ROWS, room()));
  const withChosen = (run: (item: T) => unknown) => () => {
    if (chosen() !== undefined) tui.attempt(() => run(chosen()!));
  };
  const extra = Object.entries(props.keys ?? {});
  const loaded = createMemo(() => props.items !== undefined);
  createEffect(on(loaded, () => cursor.set(props.current && !query() ? items().findIndex(props.current) : 0)));
  createEffect(() => props.onMove?.(chosen()));
  useKeys(
    bindings({
      ...listKeys(cursor.move),
      pageup: () => cursor.move(-height()),
      pagedown: () => cursor.move(height()),
      enter: withChosen((item) => props.onPick(item)),
      ...Object.fromEntries(extra.map(([key, [, run]]) => [key, withChosen(run)])),
    }),
  );
  const type = (text: string) => {
    setQuery(text);
    cursor.set(0);
    props.onQuery?.(text);
  };
  const place = () => (items().length > height() ? `  ${cursor.at() + 1}/${items().length}` : "");
  return (
    <Dialog
      title={props.title + place()}
      full={props.preview !== undefined}
      hints={[["Enter", props.verb ?? "choose"], ...extra.map(([key, [label]]) => [keyLabel(key), label] as const)]}
    >
      {props.children}
      <Show when={props.search || props.onQuery}>
        <Field placeholder="Type to search" onInput={type} />
      </Show>
      <box marginY={tui.size().height < 12 ? 0 : 1} flexShrink={0}>
        <List
          items={items()}
          row={props.row}
          cursor={cursor}
          height={height()}
          onPick={(item) => tui.attempt(() => props.onPick(item))}
        />
        <Show when={!items().length}>
          <Label
            text={!loaded() ? "Loading…" : query() ? "Nothing matches." : (props.empty ?? "Nothing here.")}
            tone="muted"
          />
        </Show>
      </box>
      <Show when={props.preview && chosen()} keyed>
        {(item: T) => props.preview!(item)}
      </Show>
      <Show when={props.about}>
        <Label text={chosen() === undefined ? "" : props.about!(chosen()!)} tone="muted" height={3} />
      </Show>
    </Dialog>
  );
}

export interface Choice extends Row {
  run?(): unknown;
}

/** A few things to do. It closes, and then does the chosen one. */
export function Menu(props: { title: string; choices: Choice[]; current?: number; children?: JSX.Element }) {
  const tui = useTui();
  const { choices } = props;
  const pick = (choice: Choice) => {
    tui.close();
    return choice.run?.();
  };
  return (
    <Picker
      title={props.title}
      items={choices}
      row={(choice) => choice}
      current={(choice) => choice === choices[props.current ?? 0]}
      onPick={pick}
    >
      {props.children}
    </Picker>
  );
}
