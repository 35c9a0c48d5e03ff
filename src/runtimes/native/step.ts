import { conversation } from "../../context/conversation";
import type { Session } from "../../context/session";
import { callModel } from "../../llm/call";
import type { Model, Reply } from "../../llm/types";
import { randomId } from "../../platform/ids";
import type { EventBody } from "../../protocol/events";
import type { AssistantPart } from "../../protocol/parts";

/** Gives each call an id that is new to the session and that every API accepts, and removes half characters. */
function tidy(parts: AssistantPart[], usedIds: Set<string>): AssistantPart[] {
  const ids = new Set<string>();
  return parts.map((part) => {
    if (part.type !== "call") return { ...part, text: part.text.toWellFormed() };
    const id =
      /^[\w-]{1,40}$/.test(part.id) && !usedIds.has(part.id) && !ids.has(part.id) ? part.id : `call_${randomId()}`;
    ids.add(id);
    return { ...part, id, name: part.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed" };
  });
}

/** Sends the conversation to the model and stores its reply, or as much of it as came before an interruption. */
export async function requestReply(session: Session, model: Model, signal: AbortSignal): Promise<Reply> {
  const { settings, secrets } = session.project;
  const { epoch, messages, callIds } = session.fold(conversation);
  const { effort = settings.agents.coder.reasoningEffort, generation } = session.state.config;
  const request = {
    model,
    system: epoch!.system,
    tools: epoch!.tools,
    messages,
    effort,
    generation: { maxTokens: settings.agents.coder.maxTokens, ...generation },
  };
  let streamed = "";
  try {
    const reply = await callModel(request, {
      limits: settings.requests,
      signal,
      onDelta(channel, text) {
        if (channel === "text") streamed += text;
        session.emit({ type: "delta", channel, text });
      },
      onRetry(retry) {
        streamed = "";
        session.append({ type: "retry", ...retry, reason: secrets.redact(retry.reason) });
      },
    });
    const parts = tidy(reply.parts, callIds);
    const events: EventBody[] = [{ type: "assistant", model: model.name, parts, stop: reply.stop }];
    if (reply.usage) events.push({ type: "usage", purpose: "turn", model: model.name, usage: reply.usage, cost: null });
    session.append(...events);
    return { ...reply, parts };
  } catch (error) {
    if (signal.aborted && streamed.trim()) {
      session.append({
        type: "assistant",
        model: model.name,
        parts: [{ type: "text", text: streamed.toWellFormed() }],
        stop: "aborted",
      });
    }
    throw error;
  }
}
