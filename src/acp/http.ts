import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import type { Context, Hono } from "hono";
import { PandoError } from "../protocol/errors";
import { AGENT_INFO, CAPABILITIES, createAgent } from "./agent";
import type { AcpHost } from "./host";
import type { AcpSession } from "./session";

const CONNECTION = "acp-connection-id";
const TRANSPORT = "http+sse";

const describe = ({ id, project, state, mode, usedAt }: AcpSession) => ({
  id,
  cwd: project.root,
  title: state.config.title ?? "",
  status: state.status,
  mode,
  last_used: new Date(usedAt).toISOString(),
});

const healthOf = ({ active, options }: AcpHost) => ({
  status: "healthy",
  transport: TRANSPORT,
  active_sessions: active.length,
  max_sessions: options.maxSessions,
});

const statsOf = ({ active, counts, options, startedAt }: AcpHost) => ({
  status: "running",
  agent: { name: AGENT_INFO.name, version: AGENT_INFO.version, capabilities: CAPABILITIES },
  transport: {
    type: TRANSPORT,
    active_sessions: active.length,
    total_sessions: counts.sessions,
    requests_processed: counts.requests,
    max_sessions: options.maxSessions,
    uptime_seconds: Math.floor((Date.now() - startedAt) / 1000),
    idle_timeout_seconds: options.idleMs / 1000,
  },
});

/** What the management routes answer. */
export interface Reports {
  "/mesnada/acp/health": ReturnType<typeof healthOf>;
  "/api/acp/sessions": { sessions: ReturnType<typeof describe>[]; count: number };
  "/api/acp/stats": ReturnType<typeof statsOf>;
  "/api/acp/shutdown": { status: string };
}

/** Ends a connection that has had no request and no open stream for `idleMs`: its client has gone without saying so. */
function connectionWatch(server: AcpServer, idleMs: number) {
  const connections = new Map<string, { streams: number; timer: Timer }>();
  const end = (id: string, url: string) => {
    if (connections.get(id)?.streams) return;
    connections.delete(id);
    void server.handleRequest(new Request(url, { method: "DELETE", headers: { [CONNECTION]: id } }));
  };
  return (request: Request, response: Response): void => {
    const id = response.headers.get(CONNECTION) ?? request.headers.get(CONNECTION);
    if (!id || !response.ok || !idleMs) return;
    const { url } = request;
    const connection = connections.get(id) ?? {
      streams: 0,
      timer: setTimeout(end, Math.min(idleMs, 2 ** 31 - 1), id, url),
    };
    connections.set(id, connection);
    connection.timer.refresh();
    if (request.method !== "GET") return;
    connection.streams++;
    request.signal.addEventListener("abort", () => {
      connection.streams--;
      connection.timer.refresh();
    });
  };
}

/** ACP's streamable HTTP transport, and the routes that `pando acp status` and its siblings call. */
export function acpRoutes(app: Hono, host: AcpHost, shutDown: () => void): void {
  const server = new AcpServer({ createAgent: () => createAgent(host) });
  const watch = connectionWatch(server, host.options.idleMs);
  const named = (c: Context): AcpSession => {
    const session = host.sessions.get(c.req.param("id")!);
    if (!session) throw new PandoError("not_found", 'No such session is open. "pando acp sessions" lists them.');
    return session;
  };
  app
    .on(["GET", "POST", "DELETE"], ["/acp", "/mesnada/acp"], async ({ req: { raw } }) => {
      const response = await server.handleRequest(raw);
      watch(raw, response);
      return response;
    })
    .get("/mesnada/acp/health", (c) => c.json(healthOf(host)))
    .get("/api/acp/stats", (c) => c.json(statsOf(host)))
    .get("/api/acp/sessions", (c) => c.json({ sessions: host.active.map(describe), count: host.active.length }))
    .get("/api/acp/sessions/:id", (c) => c.json(describe(named(c))))
    .delete("/api/acp/sessions/:id", (c) => host.close(named(c).id).then(() => c.json({ status: "closed" })))
    .post("/api/acp/shutdown", async (c) => {
      await host.closeAllOf();
      // After the reply has left.
      setTimeout(shutDown, 20);
      return c.json({ status: "stopping" });
    });
}
