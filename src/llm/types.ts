import type { EventOf } from "../protocol/events";
import type { AssistantPart, ImagePart, ToolSpec, Usage, UserPart } from "../protocol/parts";
import type { Effort, Generation } from "../protocol/session";
import type { Vendor } from "./vendors";

export interface ToolResultMessage {
  callId: string;
  name: string;
  text: string;
  isError: boolean;
  images?: ImagePart[];
}

/** Messages are never changed once made, so an adapter may cache what it makes of one. */
export type Message =
  | { role: "user"; parts: UserPart[] }
  | { role: "assistant"; parts: AssistantPart[]; model: string }
  | { role: "tool"; results: ToolResultMessage[] };

export interface Account {
  id: string;
  vendor: Vendor;
  baseUrl: string;
  apiKey?: string;
  headers?: Record<string, string>;
}

export interface Model {
  /** `<account>.<id>` */
  name: string;
  /** What the provider calls it. */
  id: string;
  account: Account;
  /** Whether it was trained on the `patch` tool's format. */
  usesPatch: boolean;
}

export interface ModelRequest {
  model: Model;
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  effort?: Effort;
  generation?: Generation;
}

export interface Reply {
  parts: AssistantPart[];
  stop: EventOf<"assistant">["stop"];
  usage?: Usage;
}

export interface StreamSink {
  delta(channel: "text" | "reasoning", text: string): void;
  /** Bytes arrived, if only a keep-alive. */
  alive(): void;
}

/** One wire format. It makes a single attempt, and throws unless the reply is whole. */
export interface Adapter {
  stream(request: ModelRequest, sink: StreamSink, signal: AbortSignal): Promise<Reply>;
  listModels(account: Account, signal: AbortSignal): Promise<string[]>;
}
