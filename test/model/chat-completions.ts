import type { Prompt, Protocol } from "./types";
import { dataEvent, outputTokens, textOf } from "./wire";

const usage = (input: number, output: number) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
});

export const chatCompletions: Protocol = {
  read(body) {
    const functions = (body.tools ?? []).map((tool: any) => tool.function ?? tool);
    const parts: Prompt["parts"] = functions.map((fn: any) => ({ kind: "tools", text: JSON.stringify(fn) }));
    for (const message of body.messages ?? []) {
      const text = textOf(message.content);
      if (message.role === "tool") parts.push({ kind: "result", text, callId: message.tool_call_id });
      else if (text) parts.push({ kind: "text", text });
      for (const call of message.tool_calls ?? []) {
        parts.push({ kind: "text", text: call.function.name + call.function.arguments });
      }
    }
    return { tools: functions.map((fn: any) => ({ name: fn.name, schema: fn.parameters })), parts };
  },

  fault(body) {
    if (body.tools?.length === 0) return "tools must not be empty";
    let awaited: string[] = [];
    for (const message of [...body.messages, { role: "end" }]) {
      if (message.role === "tool") {
        if (!awaited.includes(message.tool_call_id)) return `no call ${message.tool_call_id} before its result`;
        awaited = awaited.filter((id) => id !== message.tool_call_id);
      } else if (awaited.length) return `no result for call ${awaited[0]}`;
      if (message.role === "assistant") awaited = (message.tool_calls ?? []).map((call: any) => call.id);
      if (awaited.some((id) => !id || id.length > 40)) return "a call id is empty or longer than 40 characters";
      if (message.role !== "end" && !awaited.length && !textOf(message.content).trim())
        return `empty ${message.role} message`;
    }
  },

  stream(reply, { id, model, inputTokens }) {
    const head = { id, model, object: "chat.completion.chunk", created: 0 };
    const chunk = (delta: object, finish_reason: string | null = null) =>
      dataEvent({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const content = [
      ...reply.deltas.map((content) => chunk({ content })),
      ...reply.calls.flatMap(({ id, tool, input }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name: tool.name, arguments: "" } }] }),
        chunk({ tool_calls: [{ index, function: { arguments: input } }] }),
      ]),
      chunk({}, reply.cutOff ? "length" : reply.calls.length ? "tool_calls" : "stop"),
    ];
    return [
      chunk({ role: "assistant", content: "" }),
      ...content,
      dataEvent({ ...head, choices: [], usage: usage(inputTokens, outputTokens(reply)) }),
      "data: [DONE]\n\n",
    ];
  },

  whole: (content, { id, model, inputTokens }) => ({
    id,
    model,
    object: "chat.completion",
    created: 0,
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: usage(inputTokens, 1),
  }),
};
