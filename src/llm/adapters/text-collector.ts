import type { AssistantPart } from "../../protocol/parts";
import type { StreamSink } from "../types";

const OPEN = "<think>";
const CLOSE = "</think>";

/** Gathers a reply's text and reasoning. Text that starts with `<think>` is reasoning up to `</think>`. */
export class TextCollector {
  private readonly pieces: string[] = [];
  private reasoning = "";
  private state: "start" | "thinking" | "thought" | "answer" = "start";
  /** What may turn out to be part of a tag. */
  private pending = "";

  constructor(private readonly sink: StreamSink) {}

  addReasoning(delta: string): void {
    if (!delta) return;
    this.reasoning += delta;
    this.sink.delta("reasoning", delta);
  }

  addText(delta: string): void {
    if (this.state === "answer") {
      this.pieces.push(delta);
      return this.sink.delta("text", delta);
    }
    const all = this.pending + delta;
    const trimmed = all.trimStart();
    this.pending = "";
    if (this.state === "thinking") {
      const end = all.indexOf(CLOSE);
      const tag = all.lastIndexOf("<");
      const upTo = end >= 0 ? end : tag >= 0 && CLOSE.startsWith(all.slice(tag)) ? tag : all.length;
      this.addReasoning(all.slice(0, upTo));
      if (end >= 0) this.goOn("thought", all.slice(end + CLOSE.length));
      else this.pending = all.slice(upTo);
    } else if (this.state === "thought") {
      if (trimmed) this.goOn("answer", trimmed);
    } else if (trimmed.startsWith(OPEN)) this.goOn("thinking", trimmed.slice(OPEN.length));
    else if (OPEN.startsWith(trimmed)) this.pending = all;
    else this.goOn("answer", all);
  }

  /** `opaque` goes with the reasoning, even if none of that was shown. */
  finish(opaque?: Record<string, unknown>): AssistantPart[] {
    const rest = this.pending;
    this.pending = "";
    if (this.state === "thinking") this.addReasoning(rest);
    else if (rest) this.goOn("answer", rest);
    const text = this.pieces.join("");
    const parts: AssistantPart[] = text ? [{ type: "text", text }] : [];
    return this.reasoning.trim() || opaque ? [{ type: "reasoning", text: this.reasoning, opaque }, ...parts] : parts;
  }

  private goOn(state: typeof this.state, rest: string): void {
    this.state = state;
    this.addText(rest);
  }
}
