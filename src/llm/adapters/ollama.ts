import { totalmem } from "node:os";
import { argumentsOf } from "../../protocol/calls";
import { type CallPart, noUsage, textOf } from "../../protocol/parts";
import { httpError, streamError } from "../answer";
import { windowOf } from "../resolve";
import { patientFetch } from "../sse";
import { requestTokens } from "../tokens";
import type { Account, Adapter, ListedModel, Message } from "../types";
import { memo } from "./memo";
import { TextCollector } from "./text-collector";

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments: object } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: string;
}

interface Shown {
  capabilities?: string[];
  model_info?: Record<string, unknown>;
  parameters?: string;
}

/** A model's own window may need more memory than the machine has, so it gets no more than this unless told. */
const bearableWindow = (): number => (totalmem() > 12e9 ? 32_768 : 16_384);

async function post(
  { baseUrl, apiKey, headers }: Account,
  path: string,
  body: object | undefined,
  signal: AbortSignal,
) {
  const response = await patientFetch(`${baseUrl}/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...headers },
    body: body && JSON.stringify(body),
    signal,
  });
  if (!response.ok) throw await httpError(response);
  return response;
}

const toWire = memo((message: Message): object[] => {
  if (message.role === "tool") {
    const images = message.results.flatMap((result) => result.images ?? []).map(({ data }) => data);
    return [
      ...message.results.map(({ callId, name, text }) => ({
        role: "tool",
        tool_name: name,
        tool_call_id: callId,
        content: text,
      })),
      ...(images.length ? [{ role: "user", content: "The images of those results:", images }] : []),
    ];
  }
  const content = textOf(message.parts);
  if (message.role === "user")
    return [
      { role: "user", content, images: message.parts.flatMap((part) => (part.type === "image" ? [part.data] : [])) },
    ];
  const tool_calls = message.parts
    .filter((part) => part.type === "call")
    .map(({ id, name, input }) => ({ id, function: { name, arguments: argumentsOf(input) } }));
  return [
    { role: "assistant", content, thinking: message.parts.find((part) => part.type === "reasoning")?.text, tool_calls },
  ];
});

async function describe(account: Account, id: string, signal: AbortSignal): Promise<ListedModel[]> {
  const {
    capabilities,
    model_info = {},
    parameters = "",
  } = (await (await post(account, "show", { model: id }, signal)).json()) as Shown;
  if (capabilities && !capabilities.includes("completion")) return [];
  const trained = Number(Object.entries(model_info).find(([key]) => key.endsWith(".context_length"))?.[1]) || Infinity;
  const chosen = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? account.env.OLLAMA_CONTEXT_LENGTH);
  return [
    {
      id,
      contextWindow: Math.min(trained, chosen || bearableWindow()),
      images: capabilities?.includes("vision"),
      tools: capabilities?.includes("tools"),
      efforts: capabilities && (capabilities.includes("thinking") ? ["none", "low", "medium", "high"] : []),
    },
  ];
}

/** Ollama's own API, as only that takes a context size. */
export const ollama: Adapter = {
  async stream(request, sink, signal) {
    const { model, account, system, tools, messages, effort, generation, toolChoice, format } = request;
    const body = {
      model: model.id,
      stream: true,
      // Otherwise a prompt that is too long loses its start in silence.
      truncate: false,
      messages: [...(system ? [{ role: "system", content: system }] : []), ...messages.flatMap(toWire)],
      format: format && (format.schema ?? "json"),
      tools:
        tools.length && toolChoice !== "none" ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
      // Only gpt-oss takes a level; the others refuse one.
      think: effort && effort !== "none" && (model.id.includes("gpt-oss") ? effort : true),
      options: {
        num_ctx: windowOf(model),
        num_predict: generation.maxTokens,
        temperature: generation.temperature,
        top_p: generation.topP,
        presence_penalty: generation.presencePenalty,
        frequency_penalty: generation.frequencyPenalty,
        stop: generation.stop,
      },
      ...generation.params,
    };
    const response = await post(account, "chat", body, signal);

    const collected = new TextCollector(sink);
    const calls: CallPart[] = [];
    let last: Chunk | undefined;
    let pending = "";
    const take = (line: string) => {
      if (!line.trim()) return;
      last = JSON.parse(line) as Chunk;
      if (last.error) throw streamError(last.error);
      const { content, thinking = "", tool_calls = [] } = last.message ?? {};
      collected.addReasoning(thinking);
      if (content) collected.addText(content);
      for (const { id = "", function: fn } of tool_calls)
        calls.push({ type: "call", id, name: fn.name, input: JSON.stringify(fn.arguments ?? {}) });
    };
    for await (const text of response.textStream()) {
      sink.alive();
      const lines = (pending + text).split("\n");
      pending = lines.pop()!;
      lines.forEach(take);
    }
    take(pending);
    const { prompt_eval_count: input = 0, eval_count: output = 0, done, done_reason = "stop" } = last ?? {};
    if (input && input < requestTokens(request) / 2) {
      sink.warn(
        `Ollama read far fewer tokens than were sent, so ${model.id} may have lost the start of the conversation. Set Models."${model.name}".ContextWindow to the size that it really serves.`,
      );
    }
    return {
      parts: [...collected.finish(), ...calls],
      finish: done ? done_reason : undefined,
      usage: { ...noUsage(), input, output },
    };
  },

  async listModels(account, signal, wanted) {
    if (wanted) return describe(account, wanted, signal);
    const { models } = (await (await post(account, "tags", undefined, signal)).json()) as {
      models: { name: string }[];
    };
    const described = models.map(({ name }) => describe(account, name, signal).catch(() => [{ id: name }]));
    return (await Promise.all(described)).flat();
  },

  async embed(account, request, signal) {
    const response = await post(account, "embed", request, signal);
    const { embeddings = [], prompt_eval_count = 0 } = (await response.json()) as { embeddings?: number[][] } & Chunk;
    return { vectors: embeddings.map((values) => Float32Array.from(values)), tokens: prompt_eval_count };
  },
};
