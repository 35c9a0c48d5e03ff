import type { Secrets } from "../config/secrets";
import type { Env } from "../platform/paths";
import { PandoError } from "../protocol/errors";
import type { Settings } from "../protocol/settings";
import { toProviderError } from "./errors";
import type { Account, Model } from "./types";
import { ADAPTERS, VENDORS } from "./vendors";

const LIST_TIMEOUT_MS = 10_000;

export interface ModelSource {
  settings: Settings;
  env: Env;
  secrets: Secrets;
}

/** The account with this id, or why it cannot be used. */
function findAccount({ settings, env, secrets }: ModelSource, id: string): Account | PandoError | undefined {
  const named = settings.providerAccounts.find((account) => account.id === id);
  const configured = named ?? settings.providers[id];
  const vendor = VENDORS[named?.type ?? id];
  if (!vendor) return undefined;
  const missing = (what: string) => new PandoError("missing_key", `The provider "${id}" ${what}.`);
  if (configured?.disabled) return missing("is disabled in the settings. Enable it, or pick another with --model");
  const apiKey = secrets.resolve(configured?.apiKey) ?? (vendor.keyEnv && env[vendor.keyEnv]);
  const baseUrl = configured?.baseUrl ?? ((vendor.baseUrlEnv && env[vendor.baseUrlEnv]) || vendor.baseUrl);
  if (vendor.keyEnv && !apiKey) return missing(`has no key. Set ${vendor.keyEnv}`);
  if (!baseUrl)
    return missing(`has no address. Set ${vendor.baseUrlEnv ?? "its baseUrl"}, such as http://localhost:8080/v1`);
  const headers = Object.entries(configured?.extraHeaders ?? {}).map(([name, value]) => [
    name,
    secrets.resolve(value) ?? "",
  ]);
  return { id, vendor, baseUrl, apiKey, headers: Object.fromEntries(headers) };
}

/** Resolves `<provider>.<id>`, a bare id, or nothing at all, for which it picks a model of the first usable account. */
export async function resolveModel(source: ModelSource, name = source.settings.agents.coder.model): Promise<Model> {
  const [prefix = "", ...rest] = name?.split(".") ?? [];
  const named = rest.length ? findAccount(source, prefix) : undefined;
  if (named instanceof PandoError) throw named;
  const account = named ?? firstAccount(source);
  const id = named ? rest.join(".") : (name ?? account.vendor.defaultModel ?? (await firstModel(account)));
  return { name: `${account.id}.${id}`, id, account, usesPatch: /^gpt-[5-9]/.test(id) };
}

function firstAccount(source: ModelSource): Account {
  for (const id of [...source.settings.providerAccounts.map((account) => account.id), ...Object.keys(VENDORS)]) {
    const account = findAccount(source, id);
    if (account && !(account instanceof PandoError)) return account;
  }
  throw new PandoError(
    "missing_key",
    "No model is set up. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or LOCAL_ENDPOINT (such as http://localhost:8080/v1) for a server of your own.",
  );
}

async function firstModel(account: Account): Promise<string> {
  const adapter = await ADAPTERS[account.vendor.wire]();
  const [id] = await adapter.listModels(account, AbortSignal.timeout(LIST_TIMEOUT_MS)).catch((error: unknown) => {
    throw toProviderError(error, account);
  });
  if (!id)
    throw new PandoError("provider", `${account.baseUrl} lists no models. Name one with --model ${account.id}.<id>.`);
  return id;
}
