const MOST_VERSIONS = 100;

/** A text as it was between commands, for `u` and Ctrl+R. The editor's own undo goes a character at a time. */
export class Versions {
  private texts: string[];
  private at = 0;

  constructor(text: string) {
    this.texts = [text];
  }

  note(text: string): void {
    if (text === this.texts[this.at]) return;
    this.texts = [...this.texts.slice(0, this.at + 1), text].slice(-MOST_VERSIONS);
    this.at = this.texts.length - 1;
  }

  /** Goes back or forward, as far as there are versions. */
  step(by: number): string {
    this.at = Math.max(0, Math.min(this.texts.length - 1, this.at + by));
    return this.texts[this.at]!;
  }
}
