import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { clip } from "../client/text";
import { fromText } from "../config/layer";
import { messageOf } from "../protocol/errors";
import type { ToolSpec } from "../protocol/parts";
import { isTable, shapeOf } from "../protocol/settings/shape";
import { type Tool, toolError } from "./tool";

export function specOf({ name, description, input, parameters }: Tool): ToolSpec {
  const { $schema, ...schema } = parameters ?? toJsonSchema(input, { errorMode: "ignore" });
  return { name, description, parameters: schema };
}

/** Puts right what models often get wrong and can mean only one thing: `"20"` for 20, a list as JSON text, null for absent. */
function coerce(schema: v.GenericSchema, value: unknown): unknown {
  const shape = shapeOf(schema);
  if (typeof value === "string" && (shape.type === "array" || shape.type === "object")) {
    try {
      value = JSON.parse(value);
    } catch {
      return value;
    }
  }
  if (Array.isArray(value) && shape.type === "array") return value.map((item) => coerce(shape.item!, item));
  if (!isTable(value) || shape.type !== "object") return fromText(shape, value);
  const known = Object.entries(value).filter(([key, child]) => child !== null && Object.hasOwn(shape.entries!, key));
  return Object.fromEntries(known.map(([key, child]) => [key, coerce(shape.entries![key]!, child)]));
}

export function parseArguments(tool: Tool, text: string): unknown {
  const refuse = (problem: string) =>
    toolError(`${problem}. Nothing was run. ${tool.name} takes: ${JSON.stringify(specOf(tool).parameters)}`);
  let value: unknown;
  try {
    value = text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw refuse(`The arguments are not valid JSON (${messageOf(error)}): ${clip(text, 200)}`);
  }
  const result = v.safeParse(tool.input, coerce(tool.input, value));
  if (result.success) return result.output;
  throw refuse(
    result.issues.map((issue) => `${v.getDotPath(issue) ?? "arguments"}: ${clip(issue.message, 200)}`).join("; "),
  );
}
