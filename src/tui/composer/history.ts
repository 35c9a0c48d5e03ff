import type { Client } from "../../client/client";

/** Steps through what was sent before. The draft that it set out from comes back at the end. */
export class History {
  private entries: string[] = [];
  private at = -1;
  private draft = "";

  async load(client: Client): Promise<void> {
    this.entries = [...new Set([...this.entries, ...(await client.call("prompt.history", {}))])];
  }

  add(text: string): void {
    this.entries = [text, ...this.entries.filter((entry) => entry !== text)];
    this.at = -1;
  }

  /** The older or newer text, if there is one. An entry that has been edited counts as the draft. */
  step(by: 1 | -1, current: string): string | undefined {
    if (current !== this.entries[this.at]) {
      this.at = -1;
      this.draft = current;
    }
    const next = this.at + by;
    if (next < -1 || next >= this.entries.length) return undefined;
    this.at = next;
    return this.entries[next] ?? this.draft;
  }
}
