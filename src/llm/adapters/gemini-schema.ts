import { isTable } from "../../protocol/settings/shape";
import { list, referredTo } from "../tool-schema";

type Schema = Record<string, unknown>;

/** How often a type may contain itself before it is cut off as a plain object. */
const MOST_RECURSIONS = 2;
const MOST_NODES = 2000;
const KEPT: Record<string, string[]> = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  boolean: [],
  array: ["minItems", "maxItems"],
  object: [],
};

/** A JSON Schema in the subset that every Gemini model takes. Throws if it has no equivalent there. */
export function geminiSchema(root: Schema): Schema {
  let nodes = 0;
  const convert = (given: unknown, refs: string[]): Schema => {
    if (++nodes > MOST_NODES) throw new Error("its schema is too large");
    const { $ref, allOf, anyOf, oneOf, ...schema } = isTable(given) ? given : ({} as Schema);
    const { description } = schema;
    if (typeof $ref === "string") {
      if (refs.filter((ref) => ref === $ref).length >= MOST_RECURSIONS) return { type: "object", description };
      const target = referredTo(root, $ref);
      if (!target) throw new Error(`its schema refers to ${$ref}, which is not in it`);
      return convert({ ...target, ...schema }, [...refs, $ref]);
    }
    if (Array.isArray(allOf)) {
      const parts = [...allOf, ...(schema.properties ? [schema] : [])].map((part) => convert(part, refs));
      const whole: Schema = Object.assign({}, ...parts, description && { description });
      if (whole.type !== "object") return whole;
      const properties = Object.assign({}, ...parts.map((part) => part.properties));
      return { ...whole, properties, required: [...new Set(parts.flatMap((part) => list(part.required)))] };
    }

    const values = "const" in schema ? [schema.const] : list(schema.enum).filter((value) => value !== null);
    const types = [schema.type ?? []].flat().filter((type) => type !== "null");
    const options = schema.properties
      ? []
      : list(anyOf ?? oneOf).filter((option) => !isTable(option) || option.type !== "null");
    const choices = types.length > 1 ? types.map((type) => ({ ...schema, type, description: undefined })) : options;
    if (choices.length === 1)
      return { ...convert(choices[0], refs), ...(description !== undefined && { description }) };
    if (choices.length) return { anyOf: choices.map((choice) => convert(choice, refs)), description };

    const type = String(types[0] ?? (schema.properties ? "object" : schema.items ? "array" : typeof (values[0] ?? "")));
    if (!KEPT[type]) throw new Error(`its schema has the type ${type}`);
    const result: Schema = { type, description, ...Object.fromEntries(KEPT[type].map((key) => [key, schema[key]])) };
    if (values.length && type === "string") result.enum = values.map(String);
    else if (values.length)
      result.description =
        `${description ?? ""} One of: ${values.map((value) => JSON.stringify(value)).join(", ")}`.trim();
    if (type === "array") result.items = convert([schema.items].flat()[0], refs);
    if (type === "object" && isTable(schema.properties)) {
      const { properties } = schema;
      result.properties = Object.fromEntries(
        Object.entries(properties).map(([name, child]) => [name, convert(child, refs)]),
      );
      result.required = list(schema.required).filter((name) => Object.hasOwn(properties, String(name)));
    }
    return result;
  };

  const converted = convert({ type: "object", ...root }, []);
  if (converted.type !== "object") throw new Error("its arguments are not one object");
  return converted;
}
