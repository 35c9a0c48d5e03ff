import type { Message, ToolResultMessage } from "../llm/types";
import type { EventOf } from "../protocol/events";
import type { AssistantPart, CallPart, UserPart } from "../protocol/parts";
import type { Fold } from "./session";

/** What the model reads, as a function of the log. It only grows, so that the provider's cache holds. */
export interface Conversation {
  epoch?: EventOf<"epoch">;
  messages: Message[];
  /** The standing notes, by key. */
  standing: Map<string, string>;
  /** The calls of the last reply, until each has a result. */
  open: { call: CallPart; started: boolean; result?: ToolResultMessage }[];
  /** Text that arrived while calls were open. It must follow their results. */
  held: UserPart[];
  callIds: Set<string>;
}

export const noteText = (text: string): string => `<note>\n${text}\n</note>`;

/** APIs refuse blank text, and reasoning that leads to nothing. */
function sendable(parts: AssistantPart[]): AssistantPart[] {
  const kept = parts.filter((part) => part.type !== "text" || part.text.trim());
  return kept.slice(0, kept.findLastIndex((part) => part.type !== "reasoning") + 1);
}

function addUserParts({ messages, open, held }: Conversation, parts: UserPart[]): void {
  const kept = parts.filter((part) => part.type !== "text" || part.text.trim());
  if (open.length) return void held.push(...kept);
  if (!kept.length) return;
  // Some chat templates insist that roles alternate.
  const last = messages.at(-1);
  if (last?.role === "user") messages[messages.length - 1] = { role: "user", parts: [...last.parts, ...kept] };
  else messages.push({ role: "user", parts: kept });
}

export const conversation: Fold<Conversation> = {
  start: () => ({ messages: [], standing: new Map(), open: [], held: [], callIds: new Set() }),

  apply(talk, event) {
    switch (event.type) {
      case "epoch":
        talk.epoch = event;
        break;
      case "user":
        addUserParts(talk, event.parts);
        break;
      case "note":
        if (event.key) talk.standing.set(event.key, event.text);
        addUserParts(talk, [
          { type: "text", text: noteText(event.text || `The earlier note on ${event.key} no longer applies.`) },
        ]);
        break;
      case "assistant": {
        const parts = sendable(event.parts);
        if (parts.length) talk.messages.push({ role: "assistant", parts, model: event.model });
        talk.open = parts.filter((part) => part.type === "call").map((call) => ({ call, started: false }));
        for (const { call } of talk.open) talk.callIds.add(call.id);
        break;
      }
      case "tool.started":
        for (const entry of talk.open) entry.started ||= entry.call.id === event.callId;
        break;
      case "tool.finished": {
        const entry = talk.open.find(({ call }) => call.id === event.callId);
        if (!entry) break;
        const text = event.text.trim() ? event.text : "(no output)";
        entry.result = {
          callId: event.callId,
          name: entry.call.name,
          text,
          isError: event.status !== "ok",
          images: event.images,
        };
        if (talk.open.some(({ result }) => !result)) break;
        talk.messages.push({ role: "tool", results: talk.open.splice(0).map(({ result }) => result!) });
        addUserParts(talk, talk.held.splice(0));
        break;
      }
    }
  },
};

export const unfinishedCall = (started: boolean): string =>
  started
    ? "This call was interrupted. It may have taken effect: check before you repeat it."
    : "This call was not run.";

/** Results for the calls that an interruption or a crash left without one. */
export const resultsForOpenCalls = ({ open }: Conversation): EventOf<"tool.finished">[] =>
  open
    .filter(({ result }) => !result)
    .map(({ call, started }) => ({
      type: "tool.finished",
      callId: call.id,
      status: started ? "interrupted" : "skipped",
      text: unfinishedCall(started),
    }));
