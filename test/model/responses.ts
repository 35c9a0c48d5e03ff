import type { Prompt, Protocol, ReplyContext, Tool, ToolCall } from "./types";
import { namedEvent, outputTokens, textOf } from "./wire";

const response = ({ id, model, inputTokens }: ReplyContext, output: object[], tokens: number) => ({
  id,
  model,
  object: "response",
  created_at: 0,
  status: output.length ? "completed" : "in_progress",
  output,
  usage: { input_tokens: inputTokens, output_tokens: tokens, total_tokens: inputTokens + tokens },
});

const messageItem = (id: string, text: string) => ({
  id,
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text, annotations: [] }],
});

function callItem(id: string, call: ToolCall, input: string) {
  const common = { id, call_id: call.id, name: call.tool.name, namespace: call.tool.namespace };
  return call.tool.schema
    ? { ...common, type: "function_call", arguments: input }
    : { ...common, type: "custom_tool_call", input };
}

function flatten(tool: any, namespace?: string): Tool[] {
  if (tool.type === "namespace") return tool.tools.flatMap((inner: any) => flatten(inner, tool.name));
  return [{ name: tool.name ?? tool.type, schema: tool.parameters, description: tool.description, namespace }];
}

export const responses: Protocol = {
  read(body) {
    const prompt: Prompt = { tools: [], parts: [] };
    const addTools = (tools: any[]) => {
      for (const tool of tools.filter((tool) => !tool.defer_loading)) {
        prompt.tools.push(...flatten(tool));
        prompt.parts.push({ kind: "tools", text: JSON.stringify(tool) });
      }
    };
    addTools(body.tools ?? []);
    if (body.instructions) prompt.parts.push({ kind: "text", text: body.instructions });
    for (const item of Array.isArray(body.input) ? body.input : [{ content: body.input }]) {
      if (item.tools) addTools(item.tools);
      else if (item.type?.endsWith("_output"))
        prompt.parts.push({ kind: "result", text: textOf(item.output), callId: item.call_id });
      else if (item.call_id) prompt.parts.push({ kind: "text", text: item.name + (item.arguments ?? item.input) });
      else prompt.parts.push({ kind: "text", text: textOf(item.content) });
    }
    return prompt;
  },

  fault(body) {
    const items = Array.isArray(body.input) ? body.input : [];
    const ids = (suffix: string) =>
      items.filter((item: any) => item.type?.endsWith(suffix)).map((item: any) => item.call_id);
    const unpaired = [...new Set(ids("_call")).symmetricDifference(new Set(ids("_call_output")))];
    if (unpaired.length) return `call ${unpaired[0]} and its output are not paired`;
  },

  stream(reply, context) {
    const text = reply.deltas.join("");
    const items = [...(text ? [undefined] : []), ...reply.calls].map((call, index) => {
      const id = `item_${context.id}_${index}`;
      if (!call)
        return {
          empty: messageItem(id, ""),
          full: messageItem(id, text),
          channel: "output_text",
          deltas: reply.deltas,
        };
      const channel = call.tool.schema ? "function_call_arguments" : "custom_tool_call_input";
      return { empty: callItem(id, call, ""), full: callItem(id, call, call.input), channel, deltas: [call.input] };
    });
    const whole = response(
      context,
      items.map(({ full }) => full),
      outputTokens(reply),
    );
    return [
      namedEvent("response.created", { response: response(context, [], 0) }),
      ...items.flatMap(({ empty, full, channel, deltas }, output_index) => [
        namedEvent("response.output_item.added", { output_index, item: { ...empty, status: "in_progress" } }),
        ...deltas.map((delta) =>
          namedEvent(`response.${channel}.delta`, { item_id: full.id, output_index, content_index: 0, delta }),
        ),
        namedEvent("response.output_item.done", { output_index, item: { ...full, status: "completed" } }),
      ]),
      reply.cutOff
        ? namedEvent("response.incomplete", {
            response: { ...whole, status: "incomplete", incomplete_details: { reason: "max_output_tokens" } },
          })
        : namedEvent("response.completed", { response: whole }),
    ];
  },

  whole: (text, context) => response(context, [messageItem(`item_${context.id}`, text)], 1),
};
