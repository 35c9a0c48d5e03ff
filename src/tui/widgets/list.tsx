import type { MouseEvent } from "@opentui/core";
import { createMemo, createSignal, Index } from "solid-js";
import { useTui } from "../context";
import { Label, type Spans } from "./label";

export interface Row {
  label: Spans;
  detail?: string;
  /** Shown at the right edge. */
  aside?: Spans;
}

/** The chosen place in a list. A step past an end goes round; a jump stops there. */
export function createCursor(length: () => number, start = 0) {
  const [wanted, set] = createSignal(start);
  const at = () => Math.max(0, Math.min(wanted(), length() - 1));
  const move = (by: number) =>
    set(Math.abs(by) > 1 ? Math.max(0, at() + by) : (at() + by + length()) % (length() || 1));
  return { at, set, move };
}

export type Cursor = ReturnType<typeof createCursor>;

interface ListProps<T> {
  items: readonly T[];
  row(item: T): Row;
  cursor: Cursor;
  /** The most rows to show. Only those are drawn. */
  height: number;
  onPick(item: T): void;
}

export function List<T>(props: ListProps<T>) {
  const { colors } = useTui();
  const top = createMemo((before: number) => {
    const at = props.cursor.at();
    return Math.max(0, at - props.height + 1, Math.min(before, at, props.items.length - props.height));
  }, 0);
  const wheel = ({ scroll }: MouseEvent) =>
    props.cursor.set(Math.max(0, props.cursor.at() + (scroll?.direction === "up" ? -1 : 1)));
  return (
    <box flexShrink={0} onMouseScroll={wheel}>
      <Index each={props.items.slice(top(), top() + props.height)}>
        {(item, offset) => {
          const row = createMemo(() => props.row(item()));
          const chosen = () => top() + offset === props.cursor.at();
          const click = () => {
            const picked = item();
            props.cursor.set(top() + offset);
            props.onPick(picked);
          };
          return (
            <box
              flexDirection="row"
              height={1}
              backgroundColor={chosen() ? colors().selected : "transparent"}
              onMouseUp={click}
            >
              <Label text={chosen() ? "❯ " : "  "} tone="accent" selectable={false} />
              <Label text={row().label} line selectable={false} />
              <Label
                text={row().detail ? `  ${row().detail}` : ""}
                tone="muted"
                line
                flexBasis={0}
                flexGrow={1}
                selectable={false}
              />
              <Label text={row().aside ?? ""} tone="muted" line flexShrink={0} marginX={1} selectable={false} />
            </box>
          );
        }}
      </Index>
    </box>
  );
}
