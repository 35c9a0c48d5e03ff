import { version } from "../../../package.json";
import type { AccountEntry } from "../accounts";
import { memo } from "../adapters/memo";
import { httpError } from "../errors";
import type { Account, ModelSource } from "../types";
import { loginAgain, loginToken, MARGIN_MS, siteOf } from "./github";

const TIMEOUT_MS = 20_000;
const HEADERS = {
  "User-Agent": `Pando/${version}`,
  "Editor-Version": `Pando/${version}`,
  "Copilot-Integration-Id": "vscode-chat",
};

interface Grant {
  token: string;
  /** Seconds since 1970. */
  expires_at: number;
  endpoints?: { api?: string };
}

/** Copilot's short-lived tokens, by the GitHub token that they were given for. */
const grantsOf = memo((_: ModelSource) => new Map<string, Grant>());

const apiOf = (site: string): string =>
  /(\/\/github|\.ghe)\.com$/.test(site) ? site.replace("//", "//api.") : `${site}/api/v3`;

async function exchange(site: string, token: string, isLogin: boolean, signal: AbortSignal): Promise<Grant> {
  const response = await fetch(`${apiOf(site)}/copilot_internal/v2/token`, {
    headers: { ...HEADERS, accept: "application/json", authorization: `token ${token}` },
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  if (response.ok) return (await response.json()) as Grant;
  if (![401, 403, 404].includes(response.status)) throw await httpError(response);
  throw loginAgain(
    isLogin
      ? `GitHub refused the login for Copilot (HTTP ${response.status}). Check that the account has Copilot.`
      : `Copilot refused the GitHub token (HTTP ${response.status}); personal access tokens do not work for it.`,
  );
}

/** A device login outranks `GITHUB_TOKEN`, which is mostly set for something else. */
export function copilotAccount(source: ModelSource, account: Account, entry: AccountEntry): Account {
  const withGrant = memo((grant: Grant): Account => ({
    ...account,
    apiKey: grant.token,
    baseUrl: (!entry.baseUrl && grant.endpoints?.api) || account.baseUrl,
    headers: { ...HEADERS, "Openai-Intent": "conversation-edits", ...account.headers },
  }));
  return {
    ...account,
    async authorize(signal, renew) {
      const login = await loginToken(source, entry, signal);
      const token = login ?? account.apiKey;
      if (!token) throw loginAgain("Copilot has no login.");
      let grant = grantsOf(source).get(token);
      if (!grant || renew || grant.expires_at * 1000 < Date.now() + MARGIN_MS) {
        grant = await exchange(siteOf(entry), token, login !== undefined, signal);
        grantsOf(source).set(token, grant);
      }
      source.secrets.add(grant.token);
      return withGrant(grant);
    },
  };
}
