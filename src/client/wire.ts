import type { Failure } from "../protocol/errors";
import type { Update } from "../protocol/events";

/** The protocol on any channel that carries whole JSON messages in order: a WebSocket, or lines on a local socket. */
export type ClientMessage =
  | { id: number; method: string; params?: unknown }
  | { id: number; subscribe: string; afterSeq: number }
  | { unsubscribe: number };

export type ServerMessage =
  { id: number; result: unknown } | { id: number; error: Failure } | { subscription: number; updates: Update[] };
