import type * as v from "valibot";
import { isTable, shapeOf } from "../protocol/settings/shape";

export const MASK = "••••";

/** The last four characters are shown only of a secret so long that they give nothing away. */
const SHORTEST_WITH_TAIL = 16;

const SECRET_NAME = String.raw`[\w-]*(?:key|token|secret|passw(?:or)?d|pwd|auth|authorization|credential|signature|sig)s?`;
const SECRET_FLAG = new RegExp(`^--?${SECRET_NAME}$`, "i");

/** Credentials inside other text. The first group is what comes before one. */
const EMBEDDED = [
  /(:\/\/[^\s/:@]*:)([^\s/]+)(?=@)/g,
  /((?:http|ws)s?:\/\/)([^\s/:@]+)(?=[^\s/]*@)/gi,
  new RegExp(`((?:^|[\\s?&#;])${SECRET_NAME}=)([^\\s&#;]+)`, "gi"),
  new RegExp(`(^${SECRET_NAME}: +)(.+)`, "gi"),
];

/** It names a variable, and so holds no secret itself. */
export const isReference = (text: string): boolean => /^(env:\w+|\$\{\w+\})$/.test(text);

export const maskSecret = (text: string): string =>
  !text || isReference(text)
    ? text
    : MASK + (text.length < SHORTEST_WITH_TAIL || text.startsWith("age1:") ? "" : text.slice(-4));

/**
 * Copies a value of the settings with each secret in it replaced: whatever the schema marks `secret` (of a list's
 * `NAME=value` entries, the value, with its `name`), and credentials inside addresses and arguments, for which `whole` is false.
 */
export function mapSecrets(
  schema: v.GenericSchema | undefined,
  value: unknown,
  replace: (secret: string, whole: boolean, name?: string) => string,
  inSecret = false,
): unknown {
  const shape = schema && shapeOf(schema);
  const secret = inSecret || shape?.secret === true;
  if (typeof value === "string") {
    if (secret) return replace(value, true);
    return EMBEDDED.reduce(
      (text, pattern) => text.replace(pattern, (_, lead: string, found: string) => lead + replace(found, false)),
      value,
    );
  }
  if (Array.isArray(value)) {
    return value.map((item: unknown, at) => {
      if (typeof item === "string") {
        const name = secret && /^[A-Za-z_]\w*=(?=[^=])/.exec(item)?.[0];
        if (name) return name + replace(item.slice(name.length), true, name.slice(0, -1));
        if (!secret && SECRET_FLAG.test(String(value[at - 1])) && !item.startsWith("-")) return replace(item, false);
      }
      return mapSecrets(shape?.item, item, replace, secret);
    });
  }
  if (!isTable(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      key,
      mapSecrets(shape?.entries?.[key] ?? shape?.item, child, replace, secret),
    ]),
  );
}

/** A value of the settings as anyone may see it. For all of them: `maskSettings(Settings, project.settings)`. */
export const maskSettings = (schema: v.GenericSchema, value: unknown, inSecret = false): unknown =>
  mapSecrets(schema, value, maskSecret, inSecret);
