import type { ToolSpec } from "../protocol/parts";
import { isTable } from "../protocol/settings/shape";
import { memo } from "./adapters/memo";

type Schema = Record<string, unknown>;

const MOST_DEPTH = 4;

export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What a `$ref` points at, if that is within `root`. */
export function referredTo(root: Schema, ref: string): Schema | undefined {
  const steps = ref
    .split("/")
    .slice(1)
    .map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = steps.reduce<unknown>((at, step) => (at as Schema | undefined)?.[step], root);
  return ref.startsWith("#") && isTable(found) ? found : undefined;
}

/** One object that takes whatever any of a schema's alternatives takes. */
function flattened(root: Schema, given: unknown, depth: number): Schema & { properties: Schema } {
  if (!isTable(given) || depth > MOST_DEPTH) return { properties: {} };
  const { $ref, allOf, anyOf, oneOf, not: _, enum: __, ...own } = given;
  const inner = (parts: unknown[]) => parts.map((part) => flattened(root, part, depth + 1));
  const all = inner([...list(allOf), typeof $ref === "string" && referredTo(root, $ref)]);
  const options = inner([...list(anyOf), ...list(oneOf)]);
  const alternatives = Map.groupBy(
    options.flatMap((option) => Object.entries(option.properties)),
    ([name]) => name,
  );
  const joined = [...alternatives].map(([name, entries]) => {
    const distinct = [...new Map(entries.map(([, schema]) => [JSON.stringify(schema), schema])).values()];
    return [name, distinct.length > 1 ? { anyOf: distinct } : distinct[0]];
  });
  const always = list(options[0]?.required).filter((name) =>
    options.every((each) => list(each.required).includes(name)),
  );
  const required = [...new Set([...[own, ...all].flatMap((each) => list(each.required)), ...always])];
  return {
    ...own,
    type: "object",
    properties: Object.assign(Object.fromEntries(joined), ...all.map((each) => each.properties), own.properties),
    required: required.length ? required : undefined,
  };
}

/** The APIs refuse a whole request over one tool whose schema is not a plain object with properties at its top. */
export const withPlainTop = memo((tool: ToolSpec): ToolSpec => {
  const { parameters: schema } = tool;
  const isPlain =
    schema.type === "object" &&
    schema.properties &&
    !["$ref", "allOf", "anyOf", "oneOf", "not", "enum"].some((key) => key in schema);
  return isPlain ? tool : { ...tool, parameters: flattened(schema, schema, 0) };
});
