import { clip } from "../client/text";
import { errorCode, messageOf, PandoError } from "../protocol/errors";
import type { Account } from "./types";

/** A provider that asks for a longer wait is out of quota rather than busy. */
const LONGEST_WAIT_MS = 120_000;
const QUOTA =
  /insufficient_quota|exceeded your current quota|quota.{0,40}(exhausted|used up|tomorrow)|usage limit|daily|per day|credit balance|billing/i;

export type ProviderErrorCode = "auth" | "quota" | "rate_limit" | "server" | "network" | "unreachable" | "bad_request";

export class ProviderError extends PandoError {
  constructor(
    override readonly code: ProviderErrorCode,
    message: string,
    readonly status?: number,
    readonly retryAfterMs?: number,
  ) {
    super(code, message);
  }
}

/** An error that came inside a stream which began with HTTP 200. */
export function streamError(error: { message?: string; type?: string; code?: unknown } | string): Error {
  const { message = "unknown error", type = "", code } = typeof error === "string" ? { message: error } : error;
  const status =
    typeof code === "number" && code >= 400 && code < 600 ? code : type === "invalid_request_error" ? 400 : 500;
  return Object.assign(new Error(`${message}${type && ` (${type})`}`), { status, code });
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const [ms, value] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const wait = ms
    ? Number(ms)
    : value
      ? Number.isNaN(Number(value))
        ? Date.parse(value) - Date.now()
        : Number(value) * 1000
      : NaN;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** Sorts whatever an SDK or the network threw by what can be done about it. */
export function toProviderError(error: unknown, account: Account): PandoError {
  if (error instanceof PandoError) return error;
  const { status, headers, cause } = error as { status?: number; headers?: Headers; cause?: unknown };
  if (status === undefined) {
    const detail = messageOf(cause ?? error);
    const address = URL.parse(account.baseUrl)?.origin ?? account.baseUrl;
    return /refused|ENOTFOUND|FailedToOpenSocket|INVALID_URL|CERT/i.test(errorCode(cause ?? error) ?? "")
      ? new ProviderError(
          "unreachable",
          `Cannot reach ${address} (${detail}). Check the address, and that the server is running.`,
        )
      : new ProviderError("network", `The connection to ${address} broke: ${detail}`);
  }
  const said = `${account.id} answered: ${clip(messageOf(error), 1000)}`;
  const wait = retryAfter(headers);
  if (status === 401 || status === 403) {
    return new ProviderError("auth", `${said}\nCheck ${account.vendor.keyEnv ?? "the account's apiKey"}.`, status);
  }
  const outOfQuota = (wait ?? 0) > LONGEST_WAIT_MS || (wait === undefined && QUOTA.test(`${said} ${errorCode(error)}`));
  if (status === 402 || (status === 429 && outOfQuota)) {
    const reset = wait ? ` It resets at ${new Date(Date.now() + wait).toISOString()}.` : "";
    return new ProviderError(
      "quota",
      `${said}\nThe quota is used up.${reset} Wait, or pick another model.`,
      status,
      wait,
    );
  }
  if (status === 429) return new ProviderError("rate_limit", said, status, wait);
  if (status >= 500 || status === 408 || status === 409) {
    return new ProviderError("server", said, status, wait && Math.min(wait, LONGEST_WAIT_MS));
  }
  return new ProviderError("bad_request", said, status);
}
