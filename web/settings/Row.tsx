import { Plus, RotateCcw, Trash2 } from "lucide-static";
import { createSignal, createUniqueId, type JSX, Match, Show, Switch } from "solid-js";
import { controlOf, labelOf, shownValue } from "../../src/client/settings-form";
import { messageOf } from "../../src/protocol/errors";
import type { SettingEntry } from "../../src/protocol/methods/workspace";
import { confirmThen, Field, Form, openDialog, textOfField } from "../ui/Dialog";
import { Icon, IconButton } from "../ui/Icon";
import { Problem } from "../ui/Page";
import { saveSetting, scope } from "./editing";
import { Input, type InputElement, valueOf } from "./Input";

const SOURCES = {
  user: "your file",
  project: "project file",
  environment: "environment",
  flag: "command line",
  managed: "managed",
};

/** One setting, the heading of a collection, or that of one of its items. `all` has the entries of every section. */
export function Row(props: { entry: SettingEntry; all: SettingEntry[] }): JSX.Element {
  const { path, key, description, locked } = props.entry;
  const id = createUniqueId();
  const control = controlOf(props.entry);
  const owner = props.all.findLast((each) => each.type === "object" && key.startsWith(`${each.key}.`));
  const label = path
    .slice(owner?.path.length ?? Math.min(1, path.length - 1))
    .map(labelOf)
    .join(" › ");
  const [problem, setProblem] = createSignal<string>();
  const save = (value: () => unknown) =>
    Promise.try(() => saveSetting(path, value())).then(
      () => setProblem(undefined),
      (error: unknown) => setProblem(messageOf(error)),
    );
  const onChange = async (input: InputElement) => {
    const failed = await save(() => valueOf(props.entry, input));
    if (failed && "checked" in input) input.checked = !input.checked;
  };
  const remove = () =>
    confirmThen(`Remove ${key}?`, "It is taken out of the settings file.", "Remove", () =>
      saveSetting(path, undefined),
    );
  return (
    <Switch>
      <Match when={control === "item"}>
        <li class="item">
          <strong class="clip grow">{path.at(-1)}</strong>
          <IconButton icon={Trash2} label={`Remove ${key}`} onClick={remove} />
        </li>
      </Match>
      <Match when={control === "collection"}>
        <li>
          <div class="grow">
            <Show
              when={path.length > 1}
              fallback={<span class="muted">{itemsOf(props.entry, props.all).length || "None"} in your settings</span>}
            >
              <strong>{label}</strong> <small>{description}</small>
            </Show>
          </div>
          <button aria-label={`Add to ${label}`} onClick={() => addItem(props.entry, props.all)}>
            <Icon svg={Plus} /> Add
          </button>
        </li>
      </Match>
      <Match when={true}>
        <li class={`setting ${control}`}>
          <div class="grow">
            <label for={id} title={key}>
              {label}
            </label>
            {props.entry.source !== "default" && <span class="badge">{SOURCES[props.entry.source]}</span>}
            <small>{locked ?? description}</small>
          </div>
          <div class="row control">
            <Show when={props.entry.saved[scope()] !== undefined}>
              <IconButton icon={RotateCcw} label={`Reset ${label}`} onClick={() => save(() => undefined)} />
            </Show>
            <Input id={id} field={props.entry} value={shownValue(props.entry, scope())} onChange={onChange} />
          </div>
          <Problem text={problem()} />
        </li>
      </Match>
    </Switch>
  );
}

const itemsOf = ({ path, key }: SettingEntry, all: SettingEntry[]): SettingEntry[] =>
  all.filter((each) => each.path.length === path.length + 1 && each.key.startsWith(`${key}.`));

function addItem(collection: SettingEntry, all: SettingEntry[]): void {
  const { path, type, fields = [] } = collection;
  const inputs = fields.filter((field) => controlOf(field) !== "collection");
  const id = (at: number) => `new-setting-${at}`;
  const siblings = itemsOf(collection, all);
  const submit = async (form: FormData) => {
    const item: Record<string, unknown> = {};
    for (const [at, field] of inputs.entries()) {
      const value = valueOf(field, document.getElementById(id(at)) as InputElement);
      if (value === undefined || value === (field.default ?? (field.type === "boolean" ? false : undefined))) continue;
      const table = field.path.slice(0, -1).reduce((parent, name) => (parent[name] ??= {}) as typeof item, item);
      table[field.path.at(-1)!] = value;
    }
    const name = type === "record" ? textOfField(form, "$name").trim() : String(item.id ?? siblings.length);
    if (siblings.some((each) => each.path.at(-1) === name))
      throw new Error(`There is a "${name}" already. Choose another name.`);
    await saveSetting([...path, name], item);
  };
  openDialog(`Add to ${labelOf(path.at(-1)!)}`, (close) => (
    <Form action="Add" submit={submit} close={close}>
      <Show when={type === "record"}>
        <Field label="Name">
          <input name="$name" required autofocus autocomplete="off" />
        </Field>
      </Show>
      {inputs.map((field, at) => (
        <Field
          label={field.path.map(labelOf).join(" › ") + (field.required ? " (required)" : "")}
          help={field.description}
        >
          <Input id={id(at)} field={field} value={field.default} />
        </Field>
      ))}
    </Form>
  ));
}
