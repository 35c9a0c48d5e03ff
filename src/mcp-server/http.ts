import { WebStandardStreamableHTTPServerTransport as HttpTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { randomId } from "../platform/ids";
import { serveClient, type ServedClient } from "./server";
import type { Offer } from "./tool";

/** Few clients say goodbye. Past this many, the one that has been quiet longest must initialize again. */
const MOST_CLIENTS = 100;

const refusal = (status: number, message: string): Response =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code: -32001, message } }, { status });

/** MCP's streamable HTTP transport, for any number of clients. */
export class McpOverHttp implements AsyncDisposable {
  /** The last used comes last. */
  private readonly clients = new Map<string, { transport: HttpTransport; client: ServedClient }>();

  constructor(private readonly offer: Offer) {}

  async handle(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) return this.admit(request);
    const known = this.clients.get(id);
    if (!known) return refusal(404, "This MCP session has ended. Initialize a new one.");
    this.clients.delete(id);
    this.clients.set(id, known);
    return known.transport.handleRequest(request);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.clients.keys()].map((id) => this.drop(id)));
  }

  private async admit(request: Request): Promise<Response> {
    if (this.clients.size >= MOST_CLIENTS) {
      const [quiet] = this.clients.entries().find(([, { client }]) => !client.busy) ?? [];
      if (!quiet) return refusal(503, `${MOST_CLIENTS} clients have calls running. Try again later.`);
      await this.drop(quiet);
    }
    const transport: HttpTransport = new HttpTransport({
      sessionIdGenerator: () => randomId(26),
      onsessioninitialized: (id) => void this.clients.set(id, { transport, client }),
      onsessionclosed: (id) => this.drop(id),
    });
    const client = await serveClient(this.offer, transport);
    const response = await transport.handleRequest(request);
    if (!transport.sessionId) await client[Symbol.asyncDispose]();
    return response;
  }

  private async drop(id: string): Promise<void> {
    const known = this.clients.get(id);
    this.clients.delete(id);
    await known?.client[Symbol.asyncDispose]();
  }
}
