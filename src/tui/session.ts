import { createSignal } from "solid-js";
import type { Client } from "../client/client";
import { isBusy } from "../client/state";
import { applyUpdate, emptyView, type View } from "../client/view";
import type { Params } from "../protocol/methods";
import type { SessionConfig } from "../protocol/session";

const REDRAW_MS = 33;

const given = (config: SessionConfig): SessionConfig =>
  Object.fromEntries(Object.entries(config).filter(([, value]) => value !== undefined));

/**
 * The session on screen. A new one is stored only with its first message, and looking at an old one changes nothing:
 * what the user has chosen waits until something is sent.
 */
export class OpenSession implements Disposable {
  private readonly shown = createSignal<{ id?: string; view: View }>({ view: emptyView() }, { equals: false });
  private readonly waiting = createSignal<SessionConfig>({});
  /** Sessions that have run from this screen, and so have its rights already. */
  private readonly adopted = new Set<string>();
  private steps: Promise<unknown> = Promise.resolve();
  private unsubscribe?: () => void;
  private timer?: Timer;
  private drawnAt = 0;

  /** `rights` replace those of a session from an earlier run. */
  constructor(
    private readonly client: Client,
    private readonly rights: () => SessionConfig,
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

  private get changes(): SessionConfig {
    const keepsRights = this.id !== undefined && (this.adopted.has(this.id) || this.busy);
    return { ...(keepsRights ? {} : this.rights()), ...this.waiting[0]() };
  }

  /** Shows a stored session or, without an id, a blank one. */
  open(id: string | undefined, config: SessionConfig = {}): Promise<void> {
    return this.inOrder(async () => {
      await this.follow(id);
      this.waiting[1](given(config));
    });
  }

  configure(config: SessionConfig): Promise<void> {
    return this.inOrder(async () => {
      this.waiting[1]((earlier) => ({ ...earlier, ...given(config) }));
      if (this.id && (this.busy || this.adopted.has(this.id))) await this.store();
    });
  }

  /** The session's id, once it is stored with all that the user has chosen. */
  stored(): Promise<string> {
    return this.inOrder(() => this.store());
  }

  /** Resolves when all that was asked of it so far is done. */
  settled(): Promise<unknown> {
    return this.steps;
  }

  send(message: Omit<Params<"session.prompt">, "session">): Promise<unknown> {
    return this.inOrder(async () => this.client.call("session.prompt", { ...message, session: await this.store() }));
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
    const unsubscribe = id
      ? await this.client.subscribe(id, 0, (update) => {
          applyUpdate(view, update);
          if (view === this.view) this.redraw();
        })
      : undefined;
    this.unsubscribe?.();
    this.unsubscribe = unsubscribe;
    this.shown[1]({ id, view });
  }

  /** The first change shows at once, and a stream of them a frame's worth at a time. */
  private redraw(): void {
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
