import { sleep } from "../platform/async";
import { durationMs } from "../protocol/settings/setting";
import type { Settings } from "../protocol/settings";
import { ProviderError, toProviderError } from "./errors";
import type { ModelRequest, Reply, StreamSink } from "./types";
import { ADAPTERS } from "./vendors";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;

/** The most retries for each kind of error, within the user's limit. A server that is not there is rarely about to be. */
const RETRIES: Record<string, number> = { rate_limit: Infinity, server: Infinity, network: Infinity, unreachable: 2 };

export interface CallOptions {
  limits: Settings["requests"];
  signal: AbortSignal;
  onDelta?: StreamSink["delta"];
  /** The deltas so far are void. */
  onRetry?(retry: { attempt: number; reason: string; delayMs: number }): void;
}

/** Gets one whole reply, repeating attempts that failed for a passing reason. */
export async function callModel(request: ModelRequest, options: CallOptions): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await attemptOnce(request, options);
    } catch (thrown) {
      options.signal.throwIfAborted();
      const error = toProviderError(thrown, request.model.account);
      if (!(error instanceof ProviderError) || attempt > Math.min(RETRIES[error.code] ?? 0, options.limits.maxRetries))
        throw error;
      const backOff = Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_DELAY_MS) * (0.75 + Math.random() / 4);
      const delayMs = Math.round(error.retryAfterMs ?? backOff);
      options.onRetry?.({ attempt, reason: error.message, delayMs });
      await sleep(delayMs, options.signal);
    }
  }
}

async function attemptOnce(request: ModelRequest, { limits, signal, onDelta }: CallOptions): Promise<Reply> {
  const adapter = await ADAPTERS[request.model.account.vendor.wire]();
  signal.throwIfAborted();
  const control = new AbortController();
  const stop = () => control.abort(signal.reason);
  const watch = (key: "firstByteTimeout" | "idleTimeout") => {
    const silent = () =>
      control.abort(new ProviderError("network", `The model sent nothing for ${limits[key]} (Requests.${key})`));
    const ms = durationMs(limits[key]);
    return ms ? setTimeout(silent, ms) : undefined;
  };
  let timer = watch("firstByteTimeout");
  let begun = false;
  const alive = () => {
    if (begun) return void timer?.refresh();
    begun = true;
    clearTimeout(timer);
    timer = watch("idleTimeout");
  };
  signal.addEventListener("abort", stop);
  try {
    const reply = await adapter.stream(request, { alive, delta: onDelta ?? (() => {}) }, control.signal);
    const hasContent = reply.parts.some((part) => part.type === "call" || (part.type === "text" && part.text.trim()));
    if (!hasContent && reply.stop === "end") throw new ProviderError("server", "The model's reply was empty");
    return reply;
  } catch (error) {
    const cause: unknown = control.signal.aborted ? control.signal.reason : error;
    control.abort();
    throw cause;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}
