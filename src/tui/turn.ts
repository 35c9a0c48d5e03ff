import { typedText } from "../protocol/parts";
import type { InboxItem } from "../protocol/session";
import type { Tui } from "./context";

function restore(tui: Tui, items: InboxItem[]): void {
  const images = items.flatMap(({ parts }) => parts.filter((part) => part.type === "image"));
  if (items.length) tui.draft.restore(items.map(typedText).join("\n"), images);
}

/** Stops the turn. Messages that it had not read go back to the composer. */
export async function interrupt(tui: Tui): Promise<void> {
  if (!tui.session.busy) await tui.session.settled();
  const session = tui.session.id;
  if (session) restore(tui, (await tui.client.call("session.interrupt", { session })).unread);
}

/** Moves a waiting message back to the composer. */
export async function takeBack(tui: Tui, id: string): Promise<void> {
  const item = await tui.client.call("session.withdraw", { session: tui.session.id!, id });
  if (item) restore(tui, [item]);
  else tui.notify("The model has read that message already.");
}
