import { rmSync } from "node:fs";
import { sleep } from "../../platform/async";
import { readState, statOf, writeState } from "../../platform/files";
import { withLock } from "../../platform/lock";
import { messageOf, PandoError } from "../../protocol/errors";
import type { DeviceLogin } from "../../protocol/models";
import { type AccountEntry, loginFile } from "../accounts";
import { httpError, ProviderError } from "../errors";
import type { ModelSource } from "../types";

/** The public id of GitHub's own Copilot app, whose tokens alone are exchanged for Copilot's. */
const CLIENT_ID = "Iv1.b507a08c87ecfe98";
const TIMEOUT_MS = 20_000;
const SLOW_DOWN_S = 5;
/** A token is renewed this long before it ends. */
export const MARGIN_MS = 60_000;

/** The tokens are encrypted. `site` is the only address to which they may go. */
interface StoredLogin {
  site: string;
  token: string;
  refreshToken?: string;
  expiresAt?: number;
}

interface Answer {
  access_token?: string;
  refresh_token?: string;
  expires_in?: number;
  interval?: number;
  error?: string;
  error_description?: string;
  device_code: string;
  user_code: string;
  verification_uri: string;
}

export const siteOf = ({ authUrl = "github.com" }: AccountEntry): string =>
  new URL(authUrl.includes("://") ? authUrl : `https://${authUrl}`).origin;

export const loginAgain = (why: string): ProviderError =>
  new ProviderError("auth", `${why} Run "pando auth copilot login".`);

async function post(site: string, path: string, form: Record<string, string>, signal: AbortSignal): Promise<Answer> {
  try {
    const response = await fetch(`${site}/login/${path}`, {
      method: "POST",
      headers: { accept: "application/json" },
      body: new URLSearchParams({ client_id: CLIENT_ID, ...form }),
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    if (!response.ok) throw await httpError(response);
    return (await response.json()) as Answer;
  } catch (error) {
    signal.throwIfAborted();
    throw new ProviderError("network", `Cannot reach ${site} (${messageOf(error)}).`);
  }
}

async function store({ env, secrets }: ModelSource, entry: AccountEntry, answer: Answer): Promise<StoredLogin> {
  const login = {
    site: siteOf(entry),
    token: await secrets.encrypt(answer.access_token!),
    refreshToken: answer.refresh_token && (await secrets.encrypt(answer.refresh_token)),
    expiresAt: answer.expires_in && Date.now() + answer.expires_in * 1000,
  };
  writeState(loginFile(env, entry.id), login);
  return login;
}

/** Starts a device login. `finish` waits for the user, and stores the result. */
export async function startLogin(
  source: ModelSource,
  entry: AccountEntry,
  signal: AbortSignal,
): Promise<{ login: DeviceLogin; finish(): Promise<void> }> {
  const site = siteOf(entry);
  const started = await post(site, "device/code", { scope: "read:user" }, signal);
  const failed = ({ error, error_description }: Answer) =>
    new PandoError("auth", `GitHub ended the login: ${error_description ?? error}. Start it again.`);
  if (started.error) throw failed(started);
  const expiresAt = Date.now() + (started.expires_in ?? 900) * 1000;
  const form = { device_code: started.device_code, grant_type: "urn:ietf:params:oauth:grant-type:device_code" };
  return {
    login: { url: started.verification_uri, code: started.user_code, expiresAt },
    async finish() {
      for (let seconds = started.interval ?? SLOW_DOWN_S; Date.now() < expiresAt;) {
        await sleep(seconds * 1000, signal);
        const answer = await post(site, "oauth/access_token", form, signal).catch(() => undefined);
        if (answer?.access_token) return void (await store(source, entry, answer));
        if (answer?.error === "slow_down") seconds = answer.interval ?? seconds + SLOW_DOWN_S;
        else if (answer && answer.error !== "authorization_pending") throw failed(answer);
      }
      throw new PandoError("auth", "The login code has expired. Start the login again.");
    },
  };
}

export function logOut({ env }: ModelSource, entry: AccountEntry): boolean {
  const existed = statOf(loginFile(env, entry.id)) !== undefined;
  rmSync(loginFile(env, entry.id), { force: true });
  return existed;
}

/** The token of the stored login. One that has run out is refreshed by one process alone, since refresh tokens rotate. */
export async function loginToken(
  source: ModelSource,
  entry: AccountEntry,
  signal: AbortSignal,
): Promise<string | undefined> {
  const file = loginFile(source.env, entry.id);
  const read = () => {
    const login = readState<StoredLogin>(file);
    return login?.site === siteOf(entry) ? login : undefined;
  };
  const isStale = (login?: StoredLogin) => (login?.expiresAt ?? Infinity) < Date.now() + MARGIN_MS;
  let login = read();
  if (isStale(login)) {
    login = await withLock(`${file}.lock`, async () => {
      const current = read();
      if (!isStale(current)) return current;
      const refresh_token = (await source.secrets.reveal(current?.refreshToken)) ?? "";
      // Not the caller's signal: an answer that is not stored would lose the only valid refresh token.
      const answer = await post(
        siteOf(entry),
        "oauth/access_token",
        { grant_type: "refresh_token", refresh_token },
        new AbortController().signal,
      );
      if (!answer.access_token) throw loginAgain("The GitHub login has expired.");
      return store(source, entry, answer);
    });
  }
  signal.throwIfAborted();
  return source.secrets.reveal(login?.token);
}
