import { OpenAI } from "openai/client";
import type * as Chat from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { argumentsOf } from "../../client/text";
import { type AssistantPart, type CallPart, textOf, type Usage, type UserPart } from "../../protocol/parts";
import { streamError } from "../errors";
import { readEvents, SDK_OPTIONS, unfinished } from "../sse";
import type { Account, Adapter, Message } from "../types";
import { memo } from "./memo";

type Chunk = Partial<Chat.ChatCompletionChunk> & { error?: Parameters<typeof streamError>[0] };
type Fragment = Partial<Chat.ChatCompletionChunk.Choice.Delta.ToolCall>;

const clientFor = memo(
  ({ baseUrl, apiKey, headers }: Account) =>
    new OpenAI({
      ...SDK_OPTIONS,
      baseURL: baseUrl,
      // The SDK insists on a key; a server that needs none gets no header.
      apiKey: apiKey || "none",
      defaultHeaders: { ...(!apiKey && { Authorization: null }), ...headers },
    }),
);

/** Plain servers reject lists of parts, so text alone goes as a string. */
const userContent = (parts: UserPart[]): Chat.ChatCompletionUserMessageParam["content"] =>
  parts.every((part) => part.type === "text")
    ? textOf(parts)
    : parts.map((part) =>
        part.type === "text"
          ? { type: "text", text: part.text }
          : { type: "image_url", image_url: { url: `data:${part.mime};base64,${part.data}` } },
      );

const toWire = memo((message: Message): Chat.ChatCompletionMessageParam[] => {
  if (message.role === "user") return [{ role: "user", content: userContent(message.parts) }];
  if (message.role === "tool") {
    const images = message.results.flatMap((result) => result.images ?? []);
    return [
      ...message.results.map((result) => ({
        role: "tool" as const,
        tool_call_id: result.callId,
        content: result.text,
      })),
      ...(images.length ? [{ role: "user" as const, content: userContent(images) }] : []),
    ];
  }
  const calls = message.parts
    .filter((part) => part.type === "call")
    // Servers that parse the history refuse all of it over one call with broken arguments.
    .map(({ id, name, input }) => ({
      id,
      type: "function" as const,
      function: { name, arguments: JSON.stringify(argumentsOf(input)) },
    }));
  return [{ role: "assistant", content: textOf(message.parts) || null, ...(calls.length && { tool_calls: calls }) }];
});

/** Servers differ in whether a fragment carries an index, an id, both or neither. */
function callCollector() {
  const calls: CallPart[] = [];
  const byIndex = new Map<number | undefined, CallPart>();
  const isWhole = (call: CallPart) => Object.keys(argumentsOf(call.input)).length > 0 || call.input.trim() === "{}";
  const add = ({ index, id, function: fn }: Fragment): void => {
    let call = byIndex.get(index);
    if (id && call?.id && call.id !== id) call = calls.find((earlier) => earlier.id === id && !isWhole(earlier));
    else if (call?.name && fn?.name && (id ? fn.arguments && isWhole(call) : fn.name !== call.name || isWhole(call)))
      call = undefined;
    if (!call) calls.push((call = { type: "call", id: "", name: "", input: "" }));
    byIndex.set(index, call);
    call.id ||= id ?? "";
    call.name ||= fn?.name ?? "";
    const input: unknown = fn?.arguments ?? "";
    call.input += typeof input === "string" ? input : JSON.stringify(input);
  };
  return { calls, add };
}

function toUsage(usage: CompletionUsage): Usage {
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  return {
    input: (usage.prompt_tokens ?? 0) - cacheRead,
    cacheRead,
    cacheWrite: 0,
    output: usage.completion_tokens ?? 0,
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? 0,
  };
}

export const openaiChat: Adapter = {
  async stream({ model, system, tools, messages, effort, generation = {} }, sink, signal) {
    const body: Chat.ChatCompletionCreateParamsStreaming = {
      model: model.id,
      stream: true,
      stream_options: { include_usage: true },
      tools: tools.length ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
      messages: [{ role: "system", content: system }, ...messages.flatMap(toWire)],
      [model.account.vendor.maxTokensField ?? "max_tokens"]: generation.maxTokens,
      reasoning_effort: effort,
      temperature: generation.temperature,
      top_p: generation.topP,
      presence_penalty: generation.presencePenalty,
      frequency_penalty: generation.frequencyPenalty,
      stop: generation.stop,
      ...generation.params,
    };
    const response = await clientFor(model.account).chat.completions.create(body, { signal }).asResponse();

    let text = "";
    let finish: string | undefined;
    let usage: Usage | undefined;
    const { calls, add } = callCollector();
    await readEvents<Chunk>(response, sink, (chunk) => {
      if (chunk.error) throw streamError(chunk.error);
      if (chunk.usage) usage = toUsage(chunk.usage);
      const choice = chunk.choices?.[0];
      const content = choice?.delta?.content || choice?.delta?.refusal;
      if (content) {
        text += content;
        sink.delta("text", content);
      }
      choice?.delta?.tool_calls?.forEach(add);
      finish = choice?.finish_reason || finish;
    });
    if (!finish || finish === "error") throw unfinished();
    const parts: AssistantPart[] = text ? [{ type: "text", text }, ...calls] : calls;
    return { parts, usage, stop: finish === "length" ? "length" : finish === "content_filter" ? "refusal" : "end" };
  },

  async listModels(account, signal) {
    return (await clientFor(account).models.list({ signal })).data.map((model) => model.id);
  },
};
