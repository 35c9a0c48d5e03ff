import type { AnyMessage } from "@agentclientprotocol/sdk";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { abortable } from "../platform/async";
import { randomId } from "../platform/ids";
import { isTable } from "../protocol/settings/shape";
import { createAgent } from "./agent";
import type { AcpHost } from "./host";
import { IdleWatch } from "./idle";

const CONNECTION = "acp-session-id";
/** A stream with this much unread is ended. It leaves room for the replay of a long session. */
const MOST_UNREAD_BYTES = 64 * 2 ** 20;
const INVALID_REQUEST = -32600;

const failure = (id: unknown, code: number, message: string) => ({ jsonrpc: "2.0", id, error: { code, message } });

const refusal = (status: 400 | 404, message: string, code = INVALID_REQUEST): HTTPException =>
  new HTTPException(status, { res: Response.json(failure(null, code, message)) });

/** One client. Replies go to the POST that asked; all else that the agent says goes to the event stream. */
class Connection {
  private incoming!: ReadableStreamDefaultController<AnyMessage>;
  private stream?: ReadableStreamDefaultController<Uint8Array>;
  private readonly waiting = new Map<unknown, (reply: object) => void>();
  /** Requests of the agent's that the client has yet to answer. */
  private readonly asked = new Set<unknown>();

  constructor(host: AcpHost) {
    createAgent(host).connect({
      readable: new ReadableStream({ start: (controller) => void (this.incoming = controller) }),
      writable: new WritableStream({ write: (message) => this.send(message) }),
    });
  }

  /** Takes a message of the client's, and gives the reply if it is a request. */
  receive(message: Record<string, unknown>): Promise<object> | undefined {
    const { id, method } = message;
    const isRequest = id !== undefined && method !== undefined;
    if (isRequest && this.waiting.has(id)) throw refusal(400, "A request with this id is still running.");
    if (method === undefined && !this.asked.delete(id)) throw refusal(400, "No request with this id awaits an answer.");
    this.incoming.enqueue(message as AnyMessage);
    return isRequest ? new Promise((done) => this.waiting.set(id, done)) : undefined;
  }

  /** Opens the event stream, in place of any earlier one. */
  listen(sessionId: string, signal: AbortSignal): ReadableStream<Uint8Array> {
    this.endStream();
    let own: Connection["stream"];
    const gone = () => {
      if (this.stream !== own) return;
      this.stream = undefined;
      this.endStream();
    };
    const body = new ReadableStream<Uint8Array>(
      { start: (controller) => void (this.stream = own = controller), cancel: gone },
      new ByteLengthQueuingStrategy({ highWaterMark: MOST_UNREAD_BYTES }),
    );
    signal.addEventListener("abort", gone);
    this.emit("connected", { sessionId });
    return body;
  }

  close(): void {
    this.endStream();
    for (const [id, reply] of this.waiting) reply(failure(id, INVALID_REQUEST, "The connection was closed."));
    this.incoming.close();
  }

  private send(message: AnyMessage): void {
    if (!("method" in message)) {
      this.waiting.get(message.id)?.(message);
      return void this.waiting.delete(message.id);
    }
    if ("id" in message) this.asked.add(message.id);
    this.emit("id" in message ? "request" : "session-update", message);
  }

  private emit(event: string, data: object): void {
    if (!this.stream || this.stream.desiredSize! <= 0) return this.endStream();
    this.stream.enqueue(Buffer.from(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`));
  }

  /** What cannot be put to the client fails at once, so that no turn waits for it. */
  private endStream(): void {
    this.stream?.close();
    this.stream = undefined;
    for (const id of this.asked)
      this.incoming.enqueue(failure(id, INVALID_REQUEST, "its event stream is not open") as AnyMessage);
    this.asked.clear();
  }
}

async function messageOf(c: Context): Promise<Record<string, unknown>> {
  const message: unknown = await c.req.json().catch(() => {
    throw refusal(400, "The body is not JSON.", -32700);
  });
  if (isTable(message) && message.jsonrpc === "2.0") {
    const { id, method } = message;
    const hasId = typeof id === "string" || typeof id === "number";
    if (typeof method === "string" ? hasId || id === undefined : hasId && method === undefined) return message;
  }
  throw refusal(400, "The body must be one JSON-RPC 2.0 message.");
}

/** The Go program's transport: a POST for each message, and one stream of server-sent events. */
export function sseTransport(host: AcpHost): Hono {
  const connections = new Map<string, Connection>();
  const close = (id: string) => {
    connections.get(id)?.close();
    connections.delete(id);
  };
  const idle = new IdleWatch(host.options.idleMs, close);
  const named = (id?: string) => {
    if (!id) throw refusal(400, "Send the ACP-Session-Id header that came with the reply to initialize.");
    const connection = connections.get(id);
    if (!connection) throw refusal(404, "No connection has this ACP-Session-Id. Send initialize again.");
    return { id, connection };
  };
  return new Hono()
    .post("/", async (c) => {
      const message = await messageOf(c);
      let given = c.req.header(CONNECTION);
      if (message.method === "initialize") {
        given ||= randomId(26);
        if (!connections.has(given)) connections.set(given, new Connection(host));
      }
      const { id, connection } = named(given);
      c.header(CONNECTION, id);
      const release = idle.hold(id);
      try {
        const reply = connection.receive(message);
        return reply ? c.json(await abortable(reply, c.req.raw.signal)) : c.body(null, 202);
      } finally {
        release();
      }
    })
    .get("/events", (c) => {
      const { id, connection } = named(c.req.header(CONNECTION));
      const { signal } = c.req.raw;
      signal.addEventListener("abort", idle.hold(id));
      return c.body(connection.listen(id, signal), 200, {
        "content-type": "text/event-stream",
        "cache-control": "no-cache",
      });
    })
    .delete("/", (c) => {
      close(named(c.req.header(CONNECTION)).id);
      return c.body(null, 202);
    });
}
