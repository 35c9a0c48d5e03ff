import * as v from "valibot";
import { messageOf, toFailure } from "../protocol/errors";
import type { Update } from "../protocol/events";
import type { MethodName } from "../protocol/methods";
import type { Client } from "./client";
import type { ClientMessage, ServerMessage } from "./wire";

const MOST_UPDATES_A_MESSAGE = 500;

const Incoming = v.union([
  v.object({ id: v.number(), method: v.string(), params: v.optional(v.unknown()) }),
  v.object({ id: v.number(), subscribe: v.string(), afterSeq: v.number() }),
  v.object({ unsubscribe: v.number() }),
]);

/** The near side of a channel: answers one `RemoteClient`. Dispose it when the channel closes. */
export function serveClient(
  client: Client,
  send: (text: string) => void,
): { receive(text: string): Promise<void> } & Disposable {
  const subscriptions = new Map<number, Promise<() => void>>();
  const batches = new Map<number, Update[]>();
  const write = (message: ServerMessage) => send(JSON.stringify(message));
  const flush = () => {
    for (const [subscription, updates] of batches) write({ subscription, updates });
    batches.clear();
  };
  const queue = (id: number, update: Update) => {
    if (!batches.size) queueMicrotask(flush);
    if (!batches.has(id)) batches.set(id, []);
    if (batches.get(id)!.push(update) >= MOST_UPDATES_A_MESSAGE) flush();
  };
  const unsubscribe = (id: number) => {
    void subscriptions.get(id)?.then(
      (stop) => stop(),
      () => {},
    );
    subscriptions.delete(id);
  };
  const answer = async (message: Extract<ClientMessage, { id: number }>): Promise<unknown> => {
    if ("method" in message) return client.call(message.method as MethodName, message.params as never);
    unsubscribe(message.id);
    const subscription = client.subscribe(message.subscribe, message.afterSeq, (update) => queue(message.id, update));
    subscriptions.set(message.id, subscription);
    await subscription;
    return null;
  };

  return {
    async receive(text) {
      let message: ClientMessage;
      try {
        message = v.parse(Incoming, JSON.parse(text));
      } catch (error) {
        return write({
          id: 0,
          error: { code: "usage", message: `Not a message of the protocol: ${messageOf(error)}` },
        });
      }
      if ("unsubscribe" in message) return unsubscribe(message.unsubscribe);
      const reply = await answer(message).then(
        (result) => ({ result: result ?? null }),
        (error: unknown) => ({ error: toFailure(error) }),
      );
      flush();
      write({ id: message.id, ...reply });
    },
    [Symbol.dispose]() {
      for (const id of subscriptions.keys()) unsubscribe(id);
    },
  };
}
