import type { Reply } from "./types";

export const dataEvent = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (type: string, data: object = {}) => `event: ${type}\n${dataEvent({ type, ...data })}`;

export const outputTokens = (reply: Reply) => reply.deltas.length + 20 * reply.calls.length;

/** The text of a content field, which every API allows to be a string or a list of blocks. */
export function textOf(content: any): string {
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  if (typeof content === "string") return content;
  return content == null ? "" : (content.text ?? JSON.stringify(content));
}
