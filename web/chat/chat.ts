import { type Accessor, createSignal, type Setter } from "solid-js";
import { type ImagePart, typedText } from "../../src/protocol/parts";
import type { InboxItem, SessionConfig } from "../../src/protocol/session";
import { call } from "../app/connection";
import { go, route } from "../app/router";
import { recall, remember } from "../app/storage";
import { recentSessions } from "../app/workspace";
import { attempt } from "../ui/toast";
import { type LiveSession, liveSession } from "./live";

/** A message being written. */
export interface Draft {
  text: Accessor<string>;
  setText(text: string): void;
  images: Accessor<ImagePart[]>;
  setImages: Setter<ImagePart[]>;
}

/** They outlive the page that shows them, and their text outlives a reload. */
const drafts = new Map<string, Draft>();

function draftOf(session: string): Draft {
  if (!drafts.has(session)) {
    const key = `draft:${session}`;
    const [text, setText] = createSignal(recall(key) ?? "");
    const [images, setImages] = createSignal<ImagePart[]>([]);
    drafts.set(session, { text, setText: (next) => remember(key, setText(next)), images, setImages });
  }
  return drafts.get(session)!;
}

/** Puts a message back in front of whatever has been typed since. */
export function restore(draft: Draft, text: string, images: ImagePart[] = []): void {
  draft.setText([text, draft.text()].filter(Boolean).join("\n\n"));
  draft.setImages((others) => [...images, ...others]);
}

/** What has been chosen for a session that does not exist yet. */
const [planned, setPlanned] = createSignal<SessionConfig>({});

/** One conversation on screen. With an empty id it is a new one, whose first message creates the session. */
export class Chat {
  readonly live: LiveSession;
  readonly view: LiveSession["view"];
  readonly draft: Draft;

  constructor(readonly id: string) {
    this.live = liveSession(id);
    this.view = this.live.view;
    this.draft = draftOf(id);
  }

  config(): SessionConfig {
    return this.id ? this.view().config : planned();
  }

  /** False if it was refused. */
  async configure(config: SessionConfig): Promise<boolean> {
    if (this.id) return !!(await attempt(() => call("session.configure", { session: this.id, ...config })));
    return !!(await attempt(async () => {
      await call("session.checkConfig", config);
      return setPlanned({ ...planned(), ...config });
    }));
  }

  /** Sends the draft. If that fails, it comes back. */
  async send(when: InboxItem["when"]): Promise<void> {
    const [text, images] = [this.draft.text(), this.draft.images()];
    this.draft.setText("");
    this.draft.setImages([]);
    let session = this.id;
    const sent = await attempt(async () => {
      if (!session) {
        session = (await call("session.create", planned())).id;
        setPlanned(({ model, effort }) => ({ model, effort }));
        restore(draftOf(session), this.draft.text());
        this.draft.setText("");
        if (route().page === "chat" && !route().rest) go("chat", session);
      }
      return call("session.prompt", { session, text, images, when });
    });
    if (!sent) restore(draftOf(session), text, images);
    recentSessions.refresh();
  }

  async interrupt(): Promise<void> {
    const result = await attempt(() => call("session.interrupt", { session: this.id }));
    for (const item of result?.unread.toReversed() ?? []) this.takeBack(item);
  }

  async withdraw(id: string): Promise<void> {
    const item = await attempt(() => call("session.withdraw", { session: this.id, id }));
    if (item) this.takeBack(item);
  }

  private takeBack({ label, parts }: InboxItem): void {
    const images = parts.filter((part) => part.type === "image");
    restore(this.draft, typedText({ label, parts }), images);
  }
}
