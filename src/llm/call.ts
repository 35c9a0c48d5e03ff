import { abortable, LONGEST_TIMER_MS, sleep } from "../platform/async";
import { durationMs } from "../protocol/settings/setting";
import type { Settings } from "../protocol/settings";
import { noUsage, promptTokens, type Usage } from "../protocol/parts";
import { ProviderError, toProviderError } from "./errors";
import { fit } from "./fit";
import { costOf, partTokens, requestTokens, sum } from "./tokens";
import type { Account, ModelRequest, Reply, StreamSink } from "./types";
import { ADAPTERS } from "./vendors";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;

/** The most retries for each kind of error, within the user's limit. A server that is not there is rarely about to be. */
const RETRIES: Record<string, number> = { rate_limit: Infinity, server: Infinity, network: Infinity, unreachable: 2 };

export interface CallOptions {
  limits: Settings["requests"];
  signal: AbortSignal;
  onDelta?: StreamSink["delta"];
  onCall?: StreamSink["call"];
  onAlive?: StreamSink["alive"];
  onWarning?: StreamSink["warn"];
  /** A reply with nothing in it is returned, not taken for a failure. */
  allowEmpty?: boolean;
  /** The deltas so far are void. */
  onRetry?(retry: { attempt: number; reason: string; delayMs: number }): void;
}

export interface PricedReply extends Omit<Reply, "cost"> {
  /** Estimated, and marked so, if the provider gave none. */
  usage: Usage;
  /** US dollars; null if the price is not known. */
  cost: number | null;
}

/** Repeats work on an account that failed for a passing reason. `attempt` gets the account, authorized. */
export async function withRetries<T>(
  account: Account,
  { maxRetries, signal, onRetry }: Pick<CallOptions, "signal" | "onRetry"> & { maxRetries: number },
  attempt: (account: Account) => Promise<T>,
): Promise<T> {
  let renewedAt = 0;
  for (let count = 1; ; count++) {
    try {
      return await attempt((await account.authorize?.(signal, renewedAt === count)) ?? account);
    } catch (thrown) {
      signal.throwIfAborted();
      const error = toProviderError(thrown, account);
      if (!(error instanceof ProviderError)) throw error;
      if (error.status === 401 && account.authorize && !renewedAt) {
        renewedAt = count + 1;
        continue;
      }
      if (count > Math.min(RETRIES[error.code] ?? 0, maxRetries)) throw error;
      const backOff = Math.min(FIRST_DELAY_MS * 2 ** (count - 1), LONGEST_DELAY_MS) * (0.75 + Math.random() / 4);
      const delayMs = Math.round(error.retryAfterMs ?? backOff);
      onRetry?.({ attempt: count, reason: error.message, delayMs });
      await sleep(delayMs, signal);
    }
  }
}

/** Gets one whole reply. It knows nothing of sessions. */
export async function callModel(request: ModelRequest, options: CallOptions): Promise<PricedReply> {
  const { account, facts } = request.model;
  const reply = await withRetries(account, { ...options, ...options.limits }, (authorized) =>
    attemptOnce(request, authorized, options),
  );
  const usage = reply.usage && promptTokens(reply.usage) ? reply.usage : estimateUsage(request, reply.parts);
  return { ...reply, usage, cost: reply.cost ?? costOf(usage, facts.prices) };
}

export const estimateUsage = (request: ModelRequest, parts: Reply["parts"]): Usage => ({
  ...noUsage(),
  input: requestTokens(request),
  output: sum(parts, partTokens),
  estimated: true,
});

async function attemptOnce(request: ModelRequest, account: Account, options: CallOptions): Promise<Reply> {
  const { limits, signal, onDelta: delta = () => {}, onWarning: warn = () => {} } = options;
  const adapter = await ADAPTERS[request.model.wire]();
  signal.throwIfAborted();
  const control = new AbortController();
  const stop = () => control.abort(signal.reason);
  const watch = (key: "firstByteTimeout" | "idleTimeout" | "totalTimeout") => {
    const what = key === "totalTimeout" ? "had not finished after" : "sent nothing for";
    const silent = () =>
      control.abort(new ProviderError("network", `The model ${what} ${limits[key]} (Requests.${key})`));
    const ms = durationMs(limits[key]);
    return ms ? setTimeout(silent, Math.min(ms, LONGEST_TIMER_MS)) : undefined;
  };
  const overall = watch("totalTimeout");
  let timer = watch("firstByteTimeout");
  let begun = false;
  const alive = () => {
    options.onAlive?.();
    if (begun) return void timer?.refresh();
    begun = true;
    clearTimeout(timer);
    timer = watch("idleTimeout");
  };
  const sink = { alive, delta, warn, call: options.onCall };
  signal.addEventListener("abort", stop);
  try {
    const reply = await abortable(adapter.stream(fit(request, account, warn), sink, control.signal), control.signal);
    const hasContent = reply.parts.some((part) => part.type === "call" || (part.type === "text" && part.text.trim()));
    if (!hasContent && reply.stop === "end" && !options.allowEmpty)
      throw new ProviderError("server", "The model's reply was empty");
    return reply;
  } catch (error) {
    const cause: unknown = control.signal.aborted ? control.signal.reason : error;
    control.abort();
    throw cause;
  } finally {
    clearTimeout(timer);
    clearTimeout(overall);
    signal.removeEventListener("abort", stop);
  }
}
