import { createSignal, untrack } from "solid-js";
import type { Client } from "../client/client";
import { isBusy } from "../client/state";
import { applyUpdate, emptyView, type View } from "../client/view";
import { PandoError } from "../protocol/errors";
import type { Params } from "../protocol/methods";
import type { PermissionMode, SessionConfig } from "../protocol/session";

const REDRAW_MS = 33;
const END_CHARS = 1200;

/** `max` is left out, so that a stray key never turns every safeguard off. */
const NEXT_MODE: Record<PermissionMode, PermissionMode> = { ask: "limited", limited: "plan", plan: "ask", max: "ask" };

interface Shown {
  id?: string;
  view: View;
  /** The calls whose results are held only in part, with the events that have them whole. */
  shortened: Map<string, number>;
}

/** What a folded result needs: its ends and its number of lines. It is a copy, since a slice keeps all of its source. */
function endsOf(text: string): string {
  const middle = text.slice(END_CHARS, -END_CHARS).replace(/[^\n]+/g, "");
  return Buffer.from(`${text.slice(0, END_CHARS)}…${middle}${text.slice(-END_CHARS)}`).toString();
}

const given = (config: SessionConfig): SessionConfig =>
  Object.fromEntries(Object.entries(config).filter(([, value]) => value !== undefined));

/**
 * The session on screen. A new one is stored only with its first message, and looking at an old one changes nothing:
 * what the user has chosen waits until something is sent.
 */
export class OpenSession implements Disposable {
  private readonly shown = createSignal<Shown>({ view: emptyView(), shortened: new Map() }, { equals: false });
  private readonly sent = createSignal(0);
  private readonly waiting = createSignal<SessionConfig>({});
  /** Sessions that have run from this screen, and so have its rights already. */
  private readonly adopted = new Set<string>();
  private steps: Promise<unknown> = Promise.resolve();
  private unsubscribe?: () => void;
  private timer?: Timer;
  private drawnAt = 0;
  private unconfirmed = 0;

  /** `rights` replace those of a session from an earlier run. */
  constructor(
    private readonly client: Client,
    private readonly rights: (view: View) => SessionConfig,
    private readonly usualMode: () => PermissionMode,
  ) {}

  get id(): string | undefined {
    return this.shown[0]().id;
  }

  /** The same object each time, changed in place. */
  get view(): View {
    return this.shown[0]().view;
  }

  get config(): SessionConfig {
    return { ...this.view.config, ...this.changes };
  }

  get busy(): boolean {
    return isBusy(this.view.status);
  }

  /** Busy, or about to be: a message is on its way. */
  get stoppable(): boolean {
    return this.busy || this.unconfirmed > 0;
  }

  /** How many messages have been sent from this screen. */
  get sentCount(): number {
    return this.sent[0]();
  }

  private get changes(): SessionConfig {
    const keepsRights = this.id !== undefined && (this.adopted.has(this.id) || this.busy);
    return { ...(keepsRights ? {} : this.rights(this.view)), ...this.waiting[0]() };
  }

  /** Shows a stored session or, without an id, a blank one. */
  open(id: string | undefined, config: SessionConfig = {}): Promise<void> {
    return this.inOrder(async () => {
      await this.follow(id);
      this.waiting[1](given(config));
    });
  }

  configure(config: SessionConfig): Promise<void> {
    return this.inOrder(() => this.choose(config));
  }

  /** Goes on to the next permission mode. Where a managed setting fixes the mode, that is `plan` and back. */
  nextMode(): Promise<void> {
    return this.inOrder(() => {
      const { mode = "ask" } = this.config;
      return this.choose({ mode: NEXT_MODE[mode] }).catch((error: unknown) => {
        if (!(error instanceof PandoError && error.code === "locked")) throw error;
        return this.choose({ mode: mode === "plan" ? this.usualMode() : "plan" });
      });
    });
  }

  /** Resolves when all that was asked of it so far is done. */
  settled(): Promise<unknown> {
    return this.steps;
  }

  send(message: Omit<Params<"session.prompt">, "session">): Promise<unknown> {
    this.sent[1]((count) => count + 1);
    this.unconfirmed++;
    const prompt = async () => this.client.call("session.prompt", { ...message, session: await this.store() });
    return this.inOrder(prompt).finally(() => this.unconfirmed--);
  }

  /** A call's whole result, if the view holds only its ends. */
  async wholeResult(callId: string): Promise<string | undefined> {
    const { id: session, shortened } = untrack(this.shown[0]);
    const seq = shortened.get(callId);
    if (!session || !seq) return undefined;
    const [event] = await this.client.call("session.events", { session, afterSeq: seq - 1, limit: 1 });
    return event?.type === "tool.finished" ? event.text : undefined;
  }

  [Symbol.dispose](): void {
    this.unsubscribe?.();
    clearTimeout(this.timer);
  }

  private inOrder<T>(step: () => Promise<T>): Promise<T> {
    const result = this.steps.then(step);
    this.steps = result.catch(() => {});
    return result;
  }

  private async choose(config: SessionConfig): Promise<void> {
    await this.client.call("session.checkConfig", config);
    this.waiting[1]((earlier) => ({ ...earlier, ...given(config) }));
    if (this.id && (this.busy || this.adopted.has(this.id))) await this.store();
  }

  private async store(): Promise<string> {
    const { changes } = this;
    const session = this.id ?? (await this.client.call("session.create", changes)).id;
    if (!this.id) await this.follow(session);
    else if (Object.keys(changes).length) await this.client.call("session.configure", { session, ...changes });
    if (!this.busy) this.adopted.add(session);
    this.waiting[1]({});
    return session;
  }

  private async follow(id: string | undefined): Promise<void> {
    const view = emptyView();
    const shortened = new Map<string, number>();
    const unsubscribe = id
      ? await this.client.subscribe(id, 0, (update) => {
          const isLong = update.type === "tool.finished" && update.text.length > 3 * END_CHARS;
          if (isLong) shortened.set(update.callId, update.seq);
          applyUpdate(view, isLong ? { ...update, text: endsOf(update.text) } : update);
          if (view === this.view) this.redraw(update.type === "turn.finished" || update.type === "input.requested");
        })
      : undefined;
    this.unsubscribe?.();
    this.unsubscribe = unsubscribe;
    this.shown[1]({ id, view, shortened });
  }

  /** The first change shows at once, as does one that the user waits for; a stream of them a frame's worth at a time. */
  private redraw(urgent: boolean): void {
    if (urgent) {
      clearTimeout(this.timer);
      [this.timer, this.drawnAt] = [undefined, -Infinity];
    }
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        this.drawnAt = performance.now();
        this.shown[1]((shown) => shown);
      },
      Math.max(0, this.drawnAt + REDRAW_MS - performance.now()),
    );
  }
}
