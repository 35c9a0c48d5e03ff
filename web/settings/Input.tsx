import { createMemo, type JSX } from "solid-js";
import { controlOf, textToValue, valueToText } from "../../src/client/settings-form";
import type { SettingField } from "../../src/protocol/methods/workspace";

export type InputElement = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** What an input holds; undefined if it is empty. */
export const valueOf = (field: SettingField, input: InputElement): unknown =>
  "checked" in input && input.type === "checkbox" ? input.checked : textToValue(field, input.value);

/** The control that suits a setting's type. */
export function Input(props: {
  field: SettingField;
  value: unknown;
  id: string;
  onChange?(input: InputElement): void;
}): JSX.Element {
  const { field } = props;
  const text = createMemo(() => valueToText(field, props.value));
  const common = {
    id: props.id,
    name: field.path.join("."),
    disabled: "locked" in field && !!field.locked,
    onChange: ({ target }: Event) => props.onChange?.(target as InputElement),
  };
  switch (controlOf(field)) {
    case "switch":
      return <input {...common} type="checkbox" role="switch" checked={props.value === true} />;
    case "choice":
      return (
        <select {...common}>
          {field.default === undefined && <option value="">Not set</option>}
          {field.options?.map((option) => (
            <option selected={String(option) === text()}>{String(option)}</option>
          ))}
        </select>
      );
    case "text":
    case "number":
      return (
        <input
          {...common}
          value={field.secret ? "" : text()}
          placeholder={(field.secret ? text() : valueToText(field, field.default)) || "Not set"}
          inputMode={field.type === "number" ? "decimal" : undefined}
          type={field.secret ? "password" : "text"}
          autocomplete={field.secret ? "new-password" : "off"}
          spellcheck={false}
        />
      );
    default:
      return (
        <textarea
          {...common}
          class="mono"
          value={/^(\{\}|\[\])$/.test(text()) ? "" : text()}
          rows={Math.min(8, text().split("\n").length)}
          placeholder={controlOf(field) === "list" ? "One a line" : 'JSON: {"name": "value"}'}
          spellcheck={false}
        />
      );
  }
}
