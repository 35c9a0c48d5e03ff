import { type Accessor, createContext, createSignal, Index, Show, useContext } from "solid-js";
import { useTui } from "../context";
import { bindings, InFront, listKeys, typedBy, useKeys } from "../keys";
import { Field } from "../widgets/input";
import { Label } from "../widgets/label";
import { createCursor } from "../widgets/list";

/** Whether the request, rather than the composer, has the keyboard. */
export const Armed = createContext<Accessor<boolean>>(() => false);

interface ChoicesProps {
  options: { label: string; detail?: string; pick(): void }[];
  /** A choice after those, which is answered in the user's own words. */
  written?: { label: string; placeholder: string; initial?: string; submit(text: string): void };
  /** Choices that are not always on offer. They come last, so that the others keep their numbers. */
  extra?: ChoicesProps["options"];
  /** The choice to start on. */
  start?: number;
  /** Space picks one of the first so many, which are boxes to tick. */
  boxes?: number;
  /** What Left does. */
  back?(): void;
}

/** Numbered answers, picked by number, by arrows and Enter, or by a click. */
export function Choices(props: ChoicesProps) {
  const { size, colors } = useTui();
  const inFront = useContext(InFront);
  const armed = useContext(Armed);
  const [writing, setWriting] = createSignal(!props.options.length);
  const rows = (): ChoicesProps["options"] => [
    ...props.options,
    ...(props.written ? [{ label: props.written.label, pick: () => setWriting(true) }] : []),
    ...(props.extra ?? []),
  ];
  const cursor = createCursor(() => rows().length, props.start);
  const pick = (at: number) => (cursor.set(at), rows()[at]!.pick());
  const keys = bindings({
    ...listKeys((by) => (setWriting(!props.options.length), cursor.move(by))),
    enter: () => pick(cursor.at()),
    space: () => !writing() && props.boxes !== undefined && (cursor.at() >= props.boxes || pick(cursor.at())),
    left: () => !writing() && props.back !== undefined && props.back(),
  });
  useKeys((key, event) => {
    if (!armed()) return false;
    const number = Number(typedBy(event));
    if (!writing() && rows()[number - 1]) pick(number - 1);
    else return keys(key, event);
    return true;
  });
  // In a low window only the choices around the chosen one show.
  const reach = () => Math.floor(size().height / 6);
  return (
    <box flexShrink={0}>
      <Index each={props.options.length ? rows() : []}>
        {(row, at) => {
          const chosen = () => armed() && at === cursor.at();
          return (
            <box
              flexDirection="row"
              flexShrink={0}
              visible={Math.abs(at - cursor.at()) <= reach()}
              backgroundColor={chosen() ? colors().selected : "transparent"}
              onMouseUp={() => pick(at)}
            >
              <Label
                text={`${chosen() ? "❯" : " "} ${at + 1}. `}
                tone={armed() ? "accent" : "muted"}
                wrapMode="none"
                selectable={false}
              />
              <Label
                text={[row().label, row().detail && [`  ${row().detail}`, "muted"]]}
                flexShrink={1}
                maxHeight={chosen() ? reach() + 1 : 2}
                selectable={false}
              />
            </box>
          );
        }}
      </Index>
      <Show when={writing()}>
        <InFront.Provider value={() => inFront() && armed()}>
          <Field
            keepsLines
            initial={props.written?.initial}
            placeholder={props.written?.placeholder}
            onSubmit={(text) => props.written?.submit(text.trim())}
          />
        </InFront.Provider>
      </Show>
    </box>
  );
}
