import type { SessionInfo } from "../protocol/session";
import type { Client } from "./client";

const PAGE = 20;

/** The session last used. Editors open one with each panel: those that never got a message have no title, and do not count. */
export async function lastSession(client: Client): Promise<SessionInfo | undefined> {
  for (let offset = 0; ; offset += PAGE) {
    const page = await client.call("session.list", { limit: PAGE, offset });
    const last = page.find(({ title }) => title);
    if (last || page.length < PAGE) return last;
  }
}
