import { isBusy } from "../client/state";
import { oneLine } from "../client/text";
import { noteText } from "../context/conversation";
import type { Fold, NewInboxItem, Session } from "../context/session";
import { abortable } from "../platform/async";
import type { Task } from "../protocol/delegation";
import { errorCode, messageOf } from "../protocol/errors";
import { durationMs } from "../protocol/settings/setting";
import { isSpent, LONGEST_TIMER_MS } from "./caps";
import { conclusionBlock } from "./conclusion";
import { canBeWoken } from "./presence";
import { countsOf } from "./router";

const FROM = "subagent";
const WAKES = "task.wakes";
export const AWAIT = "task.await";

/** What `mesnada_await` asked for: that `need` of these have finished, by a time. */
export interface Awaited {
  ids: string[];
  need: number;
  until: number;
}

const itemId = (task: string): string => `task-${task}`;

/** The results that a session has been given, and the wake-ups since its user last wrote. A rewind changes neither. */
const ledger: Fold<{ given: Set<string>; wakes: number }> = {
  start: () => ({ given: new Set(), wakes: 0 }),
  seesRewound: true,
  apply(book, event) {
    if (event.type === "inbox.added") book.given.add(event.item.id);
    if (event.type === "inbox.withdrawn") book.given.add(event.id);
    if (event.type === "user" && event.inbox) book.given.add(event.inbox);
    if (event.type === "user" && event.from === "user") book.wakes = 0;
    if (event.type === "value" && event.key === WAKES) book.wakes++;
  },
};

const message = (id: string | undefined, label: string, text: string): NewInboxItem => ({
  id,
  when: "steer",
  from: FROM,
  label,
  parts: [{ type: "text", text }],
  wake: false,
});

const resultOf = (task: Task): NewInboxItem =>
  message(
    itemId(task.id),
    `${oneLine(task.title, 50)} (${task.conclusion!.status}): ${oneLine(task.error ?? task.conclusion!.summary, 300)}`,
    `${noteText("A sub-agent has ended. This is its report, not the user's words.")}\n${conclusionBlock(task)}`,
  );

/**
 * Hands each task's result to its parent, once. A result is stored before it is sent, and its inbox item has a fixed id,
 * so after a crash the log says which are still owed.
 */
export class Courier implements Disposable {
  /** Tasks that a call is waiting for, and will report itself. */
  private readonly claimed = new Set<string>();
  private quiet = 0;
  /** Set while a turn that is otherwise over waits for results. */
  private held?: PromiseWithResolvers<void>;
  private timer?: Timer;

  constructor(
    private readonly session: Session,
    private readonly tasks: () => Task[],
  ) {}

  private get awaited(): Awaited | undefined {
    return this.session.state.values[AWAIT] as Awaited | undefined;
  }

  private get settings() {
    return this.session.project.settings.mesnada.delegation;
  }

  /** Whether the model has seen this task's result. */
  hasRead({ id }: Task): boolean {
    return this.session.fold(ledger).given.has(itemId(id)) && !this.session.state.inbox.some((item) => item.id === itemId(id));
  }

  /** A finished task's result for a tool to return. The inbox will not bring it again. */
  collect(task: Task): string {
    if (!this.hasRead(task)) this.session.append({ type: "inbox.withdrawn", id: itemId(task.id) });
    return conclusionBlock(task);
  }

  claim(id: string): Disposable {
    this.claimed.add(id);
    return { [Symbol.dispose]: () => void (this.claimed.delete(id), this.deliver()) };
  }

  await(awaited: Awaited | null): void {
    if (awaited || this.awaited) this.session.append({ type: "value", key: AWAIT, value: awaited });
    this.deliver();
  }

  /** Until this is disposed nothing wakes the session. Then what it awaited is forgotten. */
  quietly(): Disposable {
    this.quiet++;
    return {
      [Symbol.dispose]: () => {
        try {
          this.await(null);
        } finally {
          this.quiet--;
        }
      },
    };
  }

  /** For a session that cannot be woken: resolves when there is something to go on with, or nothing to wait for. */
  async hold(signal: AbortSignal): Promise<void> {
    const held = (this.held = Promise.withResolvers<void>());
    try {
      this.deliver();
      await abortable(held.promise, signal).catch(() => {});
    } finally {
      this.held = undefined;
    }
  }

  /** Sends what is owed, and wakes the session if that is due. It may be called at any time. */
  deliver(): void {
    clearTimeout(this.timer);
    // Through the project, so as to see what other processes have stored.
    const { session, settings } = this;
    if (!session.busy) session.subscribe(session.state.seq, () => {})();
    const { awaited } = this;
    const { given } = session.fold(ledger);
    const tasks = this.tasks().filter(({ pulled }) => !pulled);
    const unfinished = tasks.filter(({ conclusion }) => !conclusion);
    const isWorking = session.busy && !this.held;
    const isMet = awaited && awaited.ids.length - unfinished.filter(({ id }) => awaited.ids.includes(id)).length >= awaited.need;
    const isLate = awaited && !isMet && Date.now() >= awaited.until;
    const isWanted = ({ id }: Task) =>
      (settings.enabled && (!isWorking || settings.injectIntoLiveLoop || this.quiet)) ||
      (awaited?.ids.includes(id) && (!isWorking || isMet || isLate || this.quiet));
    const owed = tasks.filter((task) => task.conclusion && !given.has(itemId(task.id)) && !this.claimed.has(task.id) && isWanted(task));
    const items = owed.map(resultOf);
    if (isLate) {
      const left = unfinished.map(({ id }) => id).join(", ");
      items.push(message(undefined, "The wait for sub-agents timed out", noteText(`mesnada_await timed out. Unfinished: ${left}.`)));
    }

    const unread = tasks.filter((task) => owed.includes(task) || session.state.inbox.some(({ id }) => id === itemId(task.id)));
    const wakesUnasked = !awaited && settings.enabled && settings.resurrectIdleLoop;
    const patienceEnds = Math.min(...unread.map(({ finishedAt }) => finishedAt!)) + durationMs(settings.resurrectionTimeout);
    const isDue = isMet || isLate || (wakesUnasked && unread.length > 0 && (!unfinished.length || Date.now() >= patienceEnds));

    if (isWorking) {
      if (!this.quiet) session.project.use(countsOf).live_injections += owed.length;
      for (const item of items) session.send({ ...item, wake: !this.quiet });
    } else {
      for (const item of items) session.send(item);
      if (isDue && (unread.length || isLate)) this.wake();
    }
    if (isMet || isLate) session.append({ type: "value", key: AWAIT, value: null });
    const waits = !isDue && unfinished.length > 0 && (awaited || wakesUnasked);
    if (!waits) return this.held?.resolve();
    const next = (awaited?.until ?? patienceEnds) - Date.now();
    if (next < LONGEST_TIMER_MS) this.timer = setTimeout(() => this.deliverLater(), next);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.timer);
  }

  private deliverLater(): void {
    try {
      this.deliver();
    } catch (error) {
      this.session.project.log("error", "cannot deliver a conclusion", { error: messageOf(error) });
    }
  }

  /** Starts a turn with what waits in the inbox, or lets the held one go on. */
  private wake(): void {
    const { session, settings } = this;
    const isIdle = !isBusy(session.state.status) && session.state.status === "completed" && canBeWoken(session);
    if (this.quiet || !(this.held || isIdle) || session.project.signal.aborted || isSpent(session)) return;
    const { wakes } = session.fold(ledger);
    if (wakes >= settings.maxResurrections) {
      const text = `Sub-agents have woken this session ${wakes} times, which is the cap (Mesnada.Delegation.MaxResurrections). Their results wait for your next message.`;
      return session.append({ type: "notice", level: "warning", text });
    }
    session.append({ type: "value", key: WAKES, value: wakes + 1 });
    // The last item is sent again, as one that wakes. The log shows it taken out and put back, and delivered once.
    const last = session.state.inbox.findLast(({ from }) => from === FROM)!;
    try {
      session.project.store.write(() => {
        session.append({ type: "inbox.withdrawn", id: last.id });
        session.send({ ...last, wake: true });
      });
      session.project.use(countsOf).resurrections++;
    } catch (error) {
      if (errorCode(error) !== "busy") throw error;
    }
  }
}
