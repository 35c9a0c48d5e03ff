import { conversation } from "../../context/conversation";
import { updateStandingNotes } from "../../context/notes";
import type { Session } from "../../context/session";
import { SYSTEM_PROMPT } from "../../context/system-prompt";
import { resolveModel } from "../../llm/resolve";
import type { Model } from "../../llm/types";
import { type CallPart, textOf } from "../../protocol/parts";
import type { TurnOutcome } from "../../protocol/session";
import { specOf } from "../../tools/arguments";
import { runCalls } from "../../tools/pipeline";
import type { Tool } from "../../tools/tool";
import { toolsFor } from "../../tools/toolset";
import { repeatGuard } from "./repeat-guard";
import { requestReply } from "./step";

const MOST_CONTINUATIONS = 3;

/** Opens an epoch only if the model or the tools have changed: each one costs the provider's cache. */
function openEpoch(session: Session, model: Model, tools: Tool[]): void {
  const { epoch } = session.fold(conversation);
  const specs = tools.filter((tool) => !tool.unlisted).map(specOf);
  if (epoch?.model === model.name && JSON.stringify(epoch.tools) === JSON.stringify(specs)) return;
  session.append({ type: "epoch", model: model.name, system: SYSTEM_PROMPT, tools: specs });
}

/** The last call of a reply that hit the output limit is incomplete, even if what there is of it happens to parse. */
function refuseCutCall(session: Session, call: CallPart): void {
  const text = "The output limit cut this call off, so it was not run. Do it in smaller calls.";
  session.append({ type: "tool.finished", callId: call.id, status: "error", text });
}

/** One turn: ask the model, run its calls, and repeat until it makes none. */
export async function runLoop(session: Session, signal: AbortSignal): Promise<TurnOutcome> {
  const model = await resolveModel(session.project, session.state.config.model);
  if (!session.state.config.model) session.append({ type: "configured", config: { model: model.name } });
  const tools = await toolsFor(session, model, signal);
  openEpoch(session, model, tools);
  await updateStandingNotes(session);

  const checkRepeats = repeatGuard();
  let text = "";
  let cutOff = 0;
  const end = (status: "blocked" | "failed", code: string, message: string): TurnOutcome => ({
    status,
    text,
    error: { code, message },
  });
  for (;;) {
    const reply = await requestReply(session, model, signal);
    const calls = reply.parts.filter((part) => part.type === "call");
    text = (cutOff ? text : "") + textOf(reply.parts);
    cutOff = reply.stop === "length" ? cutOff + 1 : 0;
    if (reply.stop === "refusal")
      return end("failed", "refusal", "The provider declined to answer. Reword the request, or pick another model.");

    if (cutOff && reply.parts.at(-1)?.type === "call") refuseCutCall(session, calls.pop()!);
    else if (cutOff)
      session.append({ type: "note", text: "The output limit cut your reply off. Go on from where it ends." });
    if (cutOff > MOST_CONTINUATIONS) {
      return end(
        "failed",
        "output_limit",
        "The model's replies keep hitting the output limit. Raise Agents.coder.MaxTokens.",
      );
    }
    if (!calls.length && !cutOff) return { status: "completed", text };

    const results = await runCalls(session, tools, calls, signal);
    signal.throwIfAborted();
    const repeats = calls.length ? checkRepeats(calls, results) : undefined;
    if (repeats === "stop")
      return end(
        "blocked",
        "loop",
        "Stopped: the model kept repeating a call with the same result. Tell it what to try instead.",
      );
    if (repeats)
      session.append({
        type: "note",
        text: "You keep repeating a call with the same result. Try something else, or say what blocks you; otherwise the turn will be stopped.",
      });
    if ((await session.readInbox(signal)).length) await updateStandingNotes(session);
  }
}
