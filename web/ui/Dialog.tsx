import { X } from "lucide-static";
import { createSignal, For, type JSX, onMount, type ParentProps } from "solid-js";
import { messageOf } from "../../src/protocol/errors";
import { IconButton } from "./Icon";
import { Problem } from "./Page";

interface Opened {
  title: string;
  content(close: () => void): JSX.Element;
}

const [opened, setOpened] = createSignal<Opened[]>([]);

export function openDialog(title: string, content: Opened["content"]): void {
  if (opened().at(-1)?.title !== title) setOpened((all) => [...all, { title, content }]);
}

export const Dialogs = (): JSX.Element => <For each={opened()}>{Dialog}</For>;

function Dialog(own: Opened): JSX.Element {
  const remove = () => setOpened((all) => all.filter((each) => each !== own));
  const close = () => {
    dialog.close();
    remove();
  };
  const dialog = (
    <dialog aria-label={own.title} onClose={remove} onMouseDown={({ target }) => target === dialog && close()}>
      <header class="row">
        <h2 class="grow">{own.title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      {own.content(close)}
    </dialog>
  ) as HTMLDialogElement;
  onMount(() => dialog.showModal());
  return dialog;
}

/** A dialog's fields and buttons. It closes when `submit` has succeeded; else it shows why and keeps what was typed. */
export function Form(
  props: ParentProps<{
    action: string;
    danger?: boolean;
    others?: JSX.Element;
    submit(fields: FormData): Promise<unknown>;
    close(): void;
  }>,
): JSX.Element {
  const [problem, setProblem] = createSignal<string>();
  const [busy, setBusy] = createSignal(false);
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    props
      .submit(new FormData(event.target as HTMLFormElement, event.submitter))
      .then(props.close, (error: unknown) => setProblem(messageOf(error)))
      .finally(() => setBusy(false));
  };
  return (
    <form class="stack scroll" onSubmit={onSubmit}>
      {props.children}
      <Problem text={problem()} />
      <footer class="row end">
        <button type="button" class="quiet" onClick={() => props.close()}>
          Cancel
        </button>
        {props.others}
        <button class={props.danger ? "danger" : "primary"} disabled={busy()}>
          {props.action}
        </button>
      </footer>
    </form>
  );
}

export const Field = (props: ParentProps<{ label: string; help?: string }>): JSX.Element => (
  <label class="field">
    <span>{props.label}</span>
    {props.children}
    <small>{props.help}</small>
  </label>
);

export const textOfField = (fields: FormData, name: string): string => (fields.get(name) as string | null) ?? "";

export const confirmThen = (title: string, text: string, action: string, submit: () => Promise<unknown>): void =>
  openDialog(title, (close) => (
    <Form action={action} danger submit={submit} close={close}>
      <p>{text}</p>
    </Form>
  ));

export const askText = (
  title: string,
  label: string,
  value: string,
  submit: (text: string) => Promise<unknown>,
): void =>
  openDialog(title, (close) => (
    <Form action="Save" submit={(fields) => submit(textOfField(fields, "text").trim())} close={close}>
      <Field label={label}>
        <input name="text" value={value} required autofocus autocomplete="off" />
      </Field>
    </Form>
  ));
