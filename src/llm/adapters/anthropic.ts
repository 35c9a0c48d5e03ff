import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type * as Api from "@anthropic-ai/sdk/resources/messages";
import { argumentsOf } from "../../client/text";
import { type AssistantPart, noUsage, type UserPart } from "../../protocol/parts";
import { streamError } from "../errors";
import { readEvents, SDK_OPTIONS, unfinished } from "../sse";
import type { Account, Adapter, Message, Reply } from "../types";
import { memo } from "./memo";

type Event = Api.RawMessageStreamEvent | { type: "error"; error: Parameters<typeof streamError>[0] };
type Turn = { role: "user" | "assistant"; content: Api.ContentBlockParam[] };

const DEFAULT_MAX_TOKENS = 32_000;
const CACHE = { cache_control: { type: "ephemeral" } } as const;
const STOPS: Record<string, Reply["stop"]> = { max_tokens: "length", refusal: "refusal" };

const clientFor = memo(
  ({ baseUrl, apiKey, headers }: Account) =>
    new BaseAnthropic({ ...SDK_OPTIONS, baseURL: baseUrl, apiKey, authToken: null, defaultHeaders: headers }),
);

const userBlock = (part: UserPart): Api.TextBlockParam | Api.ImageBlockParam =>
  part.type === "text"
    ? { type: "text", text: part.text }
    : { type: "image", source: { type: "base64", media_type: part.mime as "image/png", data: part.data } };

const toWire = memo((message: Message): Turn => {
  if (message.role === "user") return { role: "user", content: message.parts.map(userBlock) };
  if (message.role === "tool") {
    const content = message.results.map(({ callId, text, isError, images }): Api.ToolResultBlockParam => ({
      type: "tool_result",
      tool_use_id: callId,
      content: images?.length ? [{ type: "text", text }, ...images.map(userBlock)] : text,
      ...(isError && { is_error: true }),
    }));
    return { role: "user", content };
  }
  const content = message.parts.flatMap((part): Api.ContentBlockParam[] => {
    if (part.type === "call")
      return [{ type: "tool_use", id: part.id, name: part.name, input: argumentsOf(part.input) }];
    return part.type === "text" ? [{ type: "text", text: part.text }] : [];
  });
  return { role: "assistant", content };
});

/** Marks the end of this request, to write the cache, and the end of the one before, to be sure of reading it. */
function withCacheMarkers(turns: Turn[]): Turn[] {
  for (const at of [turns.length - 1, turns.findLastIndex((turn) => turn.role === "assistant") - 1]) {
    const turn = turns[at];
    if (turn) turns[at] = { ...turn, content: turn.content.with(-1, { ...turn.content.at(-1)!, ...CACHE }) };
  }
  return turns;
}

export const anthropic: Adapter = {
  async stream({ model, system, tools, messages, generation = {} }, sink, signal) {
    const body: Api.MessageCreateParamsStreaming = {
      model: model.id,
      stream: true,
      max_tokens: generation.maxTokens ?? DEFAULT_MAX_TOKENS,
      tools: tools.length
        ? tools.map(({ name, description, parameters }) => ({
            name,
            description,
            input_schema: { ...parameters, type: "object" },
          }))
        : undefined,
      system: [{ type: "text", text: system, ...CACHE }],
      messages: withCacheMarkers(messages.map(toWire)),
      stop_sequences: generation.stop,
      ...generation.params,
    };
    const response = await clientFor(model.account).post("/v1/messages", { body, stream: true, signal }).asResponse();

    const blocks: (AssistantPart | undefined)[] = [];
    const usage = noUsage();
    let stop: string | undefined;
    const count = (reported: Partial<Api.MessageDeltaUsage> | undefined) => {
      usage.input = reported?.input_tokens ?? usage.input;
      usage.cacheRead = reported?.cache_read_input_tokens ?? usage.cacheRead;
      usage.cacheWrite = reported?.cache_creation_input_tokens ?? usage.cacheWrite;
      usage.output = reported?.output_tokens ?? usage.output;
    };
    await readEvents<Event>(response, sink, (event) => {
      switch (event.type) {
        case "error":
          throw streamError(event.error);
        case "message_start":
          return count(event.message.usage);
        case "message_delta":
          stop = event.delta.stop_reason ?? stop;
          return count(event.usage);
        case "content_block_start": {
          const block = event.content_block;
          if (block.type === "text") blocks[event.index] = { type: "text", text: block.text };
          if (block.type === "tool_use")
            blocks[event.index] = { type: "call", id: block.id, name: block.name, input: "" };
          return;
        }
        case "content_block_delta": {
          const [block, delta] = [blocks[event.index], event.delta];
          if (block?.type === "call" && delta.type === "input_json_delta") block.input += delta.partial_json;
          if (block?.type === "text" && delta.type === "text_delta") {
            block.text += delta.text;
            sink.delta("text", delta.text);
          }
        }
      }
    });
    if (!stop) throw unfinished();
    return { parts: blocks.filter((block) => block !== undefined), usage, stop: STOPS[stop] ?? "end" };
  },

  async listModels(account, signal) {
    const page = await clientFor(account).get<{ data: { id: string }[] }>("/v1/models", {
      query: { limit: 1000 },
      signal,
    });
    return page.data.map((model) => model.id);
  },
};
