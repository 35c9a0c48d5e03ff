import type { EventBody } from "../protocol/events";
import { type AssistantPart, noUsage, textOf, type UserPart } from "../protocol/parts";
import type { GoMessage, GoSession } from "./go-database";

interface GoPart {
  type: string;
  data: Partial<
    Record<
      | "text"
      | "thinking"
      | "url"
      | "Path"
      | "MIMEType"
      | "Data"
      | "id"
      | "name"
      | "input"
      | "tool_call_id"
      | "content"
      | "reason",
      string
    >
  > & { is_error?: boolean };
}

const text = (value = ""): UserPart & AssistantPart => ({ type: "text", text: value.toWellFormed() });

function userParts({ type, data }: GoPart): UserPart[] {
  if (type === "text") return [text(data.text)];
  if (type === "image_url") {
    const [, mime, base64] = data.url?.match(/^data:(image\/[\w+.-]+);base64,(.*)$/s) ?? [];
    return [mime ? { type: "image", mime, data: base64! } : text(`[Image: ${data.url}]`)];
  }
  if (type !== "binary") return [];
  const { MIMEType: mime = "", Data = "", Path } = data;
  if (mime.startsWith("image/")) return [{ type: "image", mime, data: Data }];
  return [
    text(mime.startsWith("text/") ? `${Path}:\n${Buffer.from(Data, "base64")}` : `[Attachment: ${Path} (${mime})]`),
  ];
}

/** A session of the Go program as a log of ours, with each call paired with a result so that it can be continued. */
export function eventsOfGoSession(session: GoSession, messages: GoMessage[]): { at: number; body: EventBody }[] {
  const events: { at: number; body: EventBody }[] = [];
  let at = session.created_at * 1000;
  const add = (body: EventBody) => events.push({ at, body });
  /** Our id for each of the last reply's calls that has no result yet. The Go program's are not always unique. */
  let open: { theirs: string | undefined; callId: string }[] = [];
  const closeCalls = () => {
    for (const { callId } of open.splice(0))
      add({ type: "tool.finished", callId, status: "interrupted", text: "No result was recorded." });
  };

  add({ type: "configured", config: { title: session.title } });
  for (const message of messages) {
    at = message.created_at * 1000;
    const parts = JSON.parse(message.parts) as GoPart[];
    if (message.role === "tool") {
      for (const { data } of parts.filter(({ type }) => type === "tool_result")) {
        const call = open.find(({ theirs }) => theirs === data.tool_call_id);
        const content = (data.content ?? "").toWellFormed();
        open = open.filter((each) => each !== call);
        add(
          call
            ? { type: "tool.finished", callId: call.callId, status: data.is_error ? "error" : "ok", text: content }
            : { type: "notice", level: "output", text: content },
        );
      }
      continue;
    }
    closeCalls();
    if (message.id === session.summary_message_id) {
      const summary = textOf(parts.flatMap(userParts));
      add({ type: "compacted", through: events.length, summary, tokens: Math.ceil(summary.length / 4) });
    } else if (message.role === "assistant") {
      const converted = parts.flatMap(({ type, data }, index): AssistantPart[] => {
        if (type === "reasoning") return [{ type, text: data.thinking ?? "" }];
        if (type !== "tool_call") return type === "text" ? [text(data.text)] : [];
        const callId = `call_${events.length}_${index}`;
        open.push({ theirs: data.id, callId });
        return [{ type: "call", id: callId, name: data.name || "unnamed", input: data.input ?? "" }];
      });
      const reason = parts.find(({ type }) => type === "finish")?.data.reason;
      add({
        type: "assistant",
        model: message.model ?? "",
        parts: converted,
        stop: reason === "max_tokens" ? "length" : reason === "canceled" ? "aborted" : "end",
      });
    } else if (message.role === "user") add({ type: "user", from: "user", parts: parts.flatMap(userParts) });
    else add({ type: "note", text: textOf(parts.flatMap(userParts)) });
  }
  closeCalls();
  // The Go program kept the whole cost, but only the last turn's tokens.
  const usage = { ...noUsage(), input: session.prompt_tokens, output: session.completion_tokens, estimated: true };
  add({
    type: "usage",
    purpose: "import",
    model: messages.findLast(({ model }) => model)?.model ?? "",
    usage,
    cost: session.cost,
  });
  return events;
}
