import { Index } from "solid-js";
import type { Todo } from "../../protocol/display";
import { Label } from "../widgets/label";

const LOOKS = {
  pending: ["☐", "text", undefined],
  in_progress: ["▶", "accent", "bold"],
  completed: ["☑", "muted", "strikethrough"],
} as const;

export const Todos = (props: { todos: Todo[]; marginLeft?: number }) => (
  <box flexShrink={0} marginLeft={props.marginLeft ?? 0}>
    <Index each={props.todos}>
      {(todo) => {
        const look = () => LOOKS[todo().status];
        return (
          <box flexDirection="row" flexShrink={0}>
            <Label text={look()[0]} tone={look()[1]} width={2} />
            <Label text={[[todo().content, look()[1], look()[2]]]} flexShrink={1} />
          </box>
        );
      }}
    </Index>
  </box>
);
