import type { Session } from "../context/session";
import type { InboxItem, RuntimeId, TurnOutcome } from "../protocol/session";

/** A runtime at work on one session. It is disposed with the session. */
export interface RuntimeSession extends Partial<AsyncDisposable> {
  /**
   * Works until there is nothing more to do, recording events as it goes. `items` have just entered the conversation;
   * steering messages come from `session.readInbox`. Throwing fails the turn, unless `signal` has aborted.
   */
  turn(items: InboxItem[], signal: AbortSignal): Promise<TurnOutcome>;
}

export interface Runtime {
  id: RuntimeId;
  open(session: Session): RuntimeSession;
}
