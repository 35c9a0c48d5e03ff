import { askText } from "../ui/Dialog";
import { attempt } from "../ui/toast";
import { call } from "./connection";
import { go } from "./router";
import { recentSessions } from "./workspace";

export function renameSession(session: string, current = "", changed = recentSessions.refresh): void {
  askText("Rename session", "Title", current, (title) => call("session.configure", { session, title }).then(changed));
}

export async function forkSession(session: string): Promise<void> {
  await attempt(async () => go("chat", (await call("session.fork", { session })).id));
  recentSessions.refresh();
}
