import type * as Chat from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { argumentsOf } from "../../protocol/calls";
import type { CallPart, Usage } from "../../protocol/parts";
import { type StreamError, streamError } from "../answer";
import { readEvents } from "../sse";
import type { Adapter, StreamSink } from "../types";
import { chatBody } from "./openai-chat-request";
import { clientFor, openaiEndpoints } from "./openai-common";
import { requestHeaders } from "./request-headers";
import { TextCollector } from "./text-collector";

// OpenAI's types, with what its look-alikes add.
type Fragment = Partial<Chat.ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown };
type Counts = Partial<CompletionUsage> & {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
};
type Detail = { type?: string; index?: number; text?: string; summary?: string; [other: string]: unknown };
type Block = { text?: string; thinking?: Block[] };
interface Delta {
  content?: string | Block[] | null;
  refusal?: string | null;
  tool_calls?: Fragment[] | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_text?: string | null;
  reasoning_opaque?: string;
  reasoning_details?: Detail[];
}
interface Choice {
  delta?: Delta;
  message?: Delta;
  finish_reason?: string | null;
  native_finish_reason?: string | null;
  usage?: Counts;
  error?: StreamError;
}
interface Chunk {
  choices?: Choice[];
  usage?: Counts | null;
  x_groq?: { usage?: Counts };
  /** MiniMax's own outcome, in a response with HTTP 200. */
  base_resp?: { status_code?: number; status_msg?: string };
  error?: StreamError;
}

const BASE_RESP_STATUS: Record<number, number> = { 1002: 429, 1004: 401, 1008: 402, 2013: 400, 2049: 401 };
const REASONING_FIELDS = ["reasoning_content", "reasoning_text", "reasoning"] as const;

/** Ids such as Kimi's `functions.view:0` mean something to their model, but other APIs refuse them. */
const OWN_ID = /^[\w-]*[.:][\w.:-]+$/;

/** Servers differ in whether a fragment carries an index, an id, both or neither. */
function callCollector(sink: StreamSink) {
  const calls: CallPart[] = [];
  const byIndex = new Map<number | undefined, CallPart>();
  const isWhole = (call: CallPart) => Object.keys(argumentsOf(call.input)).length > 0 || call.input.trim() === "{}";
  const add = ({ index, id, function: fn, extra_content }: Fragment): void => {
    let call = byIndex.get(index);
    if (id && call?.id && call.id !== id) call = calls.find((earlier) => earlier.id === id && !isWhole(earlier));
    else if (call?.name && fn?.name && (id ? fn.arguments && isWhole(call) : fn.name !== call.name || isWhole(call)))
      call = undefined;
    if (!call) calls.push((call = { type: "call", id: "", name: "", input: "" }));
    byIndex.set(index, call);
    const wasKnown = call.id && call.name;
    call.id ||= id ?? "";
    call.name ||= fn?.name ?? "";
    if (extra_content) call.opaque = { ...call.opaque, extra_content };
    if (id && OWN_ID.test(id)) call.opaque = { ...call.opaque, ownId: id };
    const input: unknown = fn?.arguments ?? "";
    const fragment = typeof input === "string" ? input : JSON.stringify(input);
    call.input += fragment;
    if (!call.id || !call.name) return;
    if (!wasKnown) sink.call?.(call, "");
    if (wasKnown ? fragment : call.input) sink.call?.(call, wasKnown ? fragment : call.input);
  };
  return { calls, add };
}

/** Going over the one or two fields that a delta has is quicker than looking for the five that it may have. */
function hasReasoning(delta: Delta): boolean {
  for (const field in delta) if (field.startsWith("reasoning") && delta[field as keyof Delta]) return true;
  return false;
}

/** Joins the pieces of one block of reasoning, which must go back whole. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) return void details.push(piece);
  const joined = (last[field] ?? "") + (piece[field] ?? "");
  for (const key in piece) if (piece[key]) last[key] = piece[key];
  last[field] = joined;
}

function toUsage(usage: Counts): Usage {
  const details = usage.prompt_tokens_details;
  const cacheRead = usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? details?.cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  const prompt = usage.prompt_tokens ?? 0;
  return {
    input: Math.max(0, prompt - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    // Some servers count reasoning only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - prompt),
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
  };
}

/** With the user's own upstream key, `cost` is only OpenRouter's fee. */
function chargeOf({ cost, is_byok, cost_details }: Counts): number | undefined {
  const upstream = cost_details?.upstream_inference_cost;
  if (is_byok) return typeof upstream === "number" ? (cost ?? 0) + upstream : undefined;
  return (cost ?? 0) + (is_byok === undefined && upstream !== cost ? (upstream ?? 0) : 0) || undefined;
}

function chunksOf(whole: Chunk): Chunk[] {
  const choices = whole.choices?.map(({ message, ...choice }) => {
    const tool_calls = message?.tool_calls?.map((call, index) => ({ ...call, index }));
    return { delta: { ...message, tool_calls }, ...choice };
  });
  return [{ ...whole, choices }];
}

export const openaiChat: Adapter = {
  ...openaiEndpoints,

  async stream(request, sink, signal) {
    const { account, model } = request;
    const response = await clientFor(account, model.id)
      .chat.completions.create(chatBody(request), { signal, headers: requestHeaders(request) })
      .asResponse();

    const collected = new TextCollector(sink);
    const { calls, add } = callCollector(sink);
    const opaque: { textField?: string; reasoning_opaque?: string; reasoning_details?: Detail[] } = {};
    let finish: string | undefined;
    let detail: string | undefined;
    let counts: Counts | undefined;
    const addReasoning = (delta: Delta) => {
      const details = delta.reasoning_details;
      const field = REASONING_FIELDS.find((each) => delta[each]);
      const text = field ? delta[field] : details?.map((each) => each.text ?? each.summary).join("");
      if (text) collected.addReasoning(text);
      // Most servers that send `reasoning` do not take it back.
      if (field && (field !== "reasoning" || account.vendor.takesReasoning)) opaque.textField = field;
      if (delta.reasoning_opaque) opaque.reasoning_opaque = delta.reasoning_opaque;
      for (const piece of details ?? []) addDetail((opaque.reasoning_details ??= []), piece);
    };
    const handle = (chunk: Chunk) => {
      const choice = chunk.choices?.[0];
      const error = chunk.error ?? choice?.error;
      if (error) throw streamError(error);
      const code = chunk.base_resp?.status_code;
      if (code)
        throw streamError({ code: BASE_RESP_STATUS[code], message: `${chunk.base_resp!.status_msg} (${code})` });
      counts = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage ?? counts;
      finish = choice?.finish_reason || finish;
      detail = choice?.native_finish_reason || detail;
      const delta = choice?.delta;
      if (!delta) return;
      if (hasReasoning(delta)) addReasoning(delta);
      const content = delta.content || delta.refusal;
      if (typeof content === "string") collected.addText(content);
      else if (content) {
        for (const { text, thinking = [] } of content) {
          for (const thought of thinking) collected.addReasoning(thought.text ?? "");
          if (text) collected.addText(text);
        }
      }
      delta.tool_calls?.forEach(add);
    };
    if (await readEvents(response, sink, handle, chunksOf)) finish ??= "stop";
    // OpenRouter calls a reply that its upstream botched a plain stop.
    if (finish === "stop" && /malformed/i.test(detail ?? "")) finish = "error";
    return {
      parts: [...collected.finish(Object.keys(opaque).length ? opaque : undefined), ...calls],
      finish,
      detail: detail === finish ? undefined : detail,
      usage: counts && toUsage(counts),
      cost: account.vendor.statesCost && counts && chargeOf(counts),
    };
  },
};
