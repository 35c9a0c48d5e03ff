import { LONGEST_TIMER_MS } from "../platform/async";

/** Ends connections that have had no request and no open stream for `idleMs`: their clients have gone without saying so. */
export class IdleWatch {
  private readonly connections = new Map<string, { holds: number; timer: Timer }>();

  constructor(
    /** Zero means never. */
    private readonly idleMs: number,
    private readonly end: (id: string) => void,
  ) {}

  /** The connection is in use until the returned function is called, once. */
  hold(id: string): () => void {
    if (!this.idleMs) return () => {};
    const connection = this.connections.get(id) ?? {
      holds: 0,
      timer: setTimeout(() => this.expire(id), Math.min(this.idleMs, LONGEST_TIMER_MS)),
    };
    this.connections.set(id, connection);
    connection.holds++;
    return () => {
      connection.holds--;
      connection.timer.refresh();
    };
  }

  private expire(id: string): void {
    if (this.connections.get(id)?.holds) return;
    this.connections.delete(id);
    this.end(id);
  }
}
