import { PandoError } from "../protocol/errors";
import type { ModelFacts } from "../protocol/models";
import type { Effort } from "../protocol/session";
import type { Settings } from "../protocol/settings";
import { AUTO } from "../protocol/settings/setup";
import { type AccountEntry, accountEntries, findEntry, fromVariables, openAccount, requireEntry } from "./accounts";
import { joinFacts } from "./catalogue/format";
import type { Account, ListedModel, Model, ModelSource } from "./types";
import type { Wire } from "./vendors";

export type Role = "coder" | "summarizer" | "task" | "title";

/** Assumed of a model whose context window nobody states. */
const CAUTIOUS_WINDOW = { hosted: 128_000, ownServer: 32_768 };

const catalogueOf = async ({ env }: ModelSource) => (await import("./catalogue")).loadCatalogue(env);

export const catalogueName = ({ type, vendor }: Pick<AccountEntry, "type" | "vendor">): string | null =>
  vendor?.catalogue === undefined ? type : vendor.catalogue;

export const windowOf = ({ facts, account }: Model): number =>
  facts.contextWindow ?? CAUTIOUS_WINDOW[catalogueName(account) ? "hosted" : "ownServer"];

/** The account that a model's name starts with, if any, and the id. Refuses a provider that does not exist. */
export function splitModelName(source: ModelSource, name?: string): { named?: AccountEntry; given?: string } {
  const [prefix = "", ...rest] = name?.trim().split(".") ?? [];
  const named = prefix ? findEntry(source, prefix) : undefined;
  // A bare id has a dot only in its version. Anything else would send the conversation to a provider that was not meant.
  if (!named && /^[a-z_-]+\.[a-z]/i.test(name ?? "")) requireEntry(source, prefix);
  return { named, given: named ? rest.join(".") : name?.trim() };
}

/**
 * Resolves `<provider>.<id>`, a provider alone, a bare id, or nothing at all, for which it picks a model of the first
 * usable account. Only a server that is the sole authority on its models is asked anything.
 */
export async function resolveModel(
  source: ModelSource,
  wanted?: string,
  role: Role = "coder",
  signal?: AbortSignal,
): Promise<Model> {
  // Without a route, `auto` is the usual model.
  const name = [wanted, source.settings.agents.coder.model].find((each) => each !== undefined && each !== AUTO);
  const { named, given } = splitModelName(source, name);
  const account = named ? await openAccount(source, named) : await defaultAccount(source, given);
  const vendorName = catalogueName(account);

  let id = given || defaultModelOf(source, account);
  let listed: ListedModel[] = [];
  if (!id || vendorName || account.vendor.describesModels) {
    const { discoverModels, rememberedModels } = await import("./listing");
    if (vendorName) listed = await rememberedModels(account);
    if (!id || (account.vendor.describesModels && !listed.some((model) => model.id === id)))
      listed = (await discoverModels(account, signal, id)) ?? [];
  }
  if (!given) id = defaultModelOf(source, account, listed);
  if (!id)
    throw new PandoError("provider", `${account.baseUrl} lists no models. Name one with --model ${account.id}.<id>.`);

  const known = vendorName ? (await catalogueOf(source)).facts(vendorName, id) : undefined;
  const facts = factsOf(source, account, id, known, listed);
  const { coder, [role]: agent } = source.settings.agents;
  const isFallback = name !== undefined && [coder.fallbackModel, agent.fallbackModel].includes(name);
  const override =
    agent.contextWindowOverride ?? (role === "task" && !agent.model ? coder.contextWindowOverride : undefined);
  if (override && !isFallback) facts.contextWindow = override;
  const wire = wireOf(account, facts, known !== undefined);
  return { name: `${account.id}.${id}`, id, account, wire, facts, usesPatch: /(^|[/.])gpt-[5-9]/.test(id) };
}

export const effortOf = ({ reasoningEffort, thinkingMode }: Settings["agents"]["task"]): Effort | undefined =>
  reasoningEffort ?? (thinkingMode === "disabled" ? "none" : thinkingMode);

const firstModel = (listed: ListedModel[]): string | undefined => (listed.find(({ tools }) => tools) ?? listed[0])?.id;

/** With what the account has `listed`, it is one that the server has, or that the user's plan includes. */
export function defaultModelOf(
  { env }: ModelSource,
  { vendor }: Pick<AccountEntry, "vendor">,
  listed: ListedModel[] = [],
): string | undefined {
  if (!vendor) return undefined;
  const usual = vendor.defaultModel;
  const isMissing = !usual || (vendor.describesModels && !listed.some(({ id }) => id === usual));
  return fromVariables(env, vendor, "MODEL") ?? (isMissing ? firstModel(listed) : undefined) ?? usual;
}

/** The user's word outranks the account's, and that the catalogue's. */
export function factsOf(
  { settings }: ModelSource,
  account: Pick<AccountEntry, "id" | "vendor">,
  id: string,
  known: ModelFacts | undefined,
  listed: ListedModel[],
): ModelFacts {
  const free = account.vendor?.free && { prices: { input: 0, output: 0 } };
  // Ollama takes a name without its tag, and llama.cpp serves its one model under any name.
  const own =
    listed.find((model) => model.id === id || model.id === `${id}:latest`) ??
    (free && account.vendor?.wire === "openai-chat" && listed.length === 1 ? listed[0] : undefined);
  const { id: _, ...told } = own ?? { id };
  return joinFacts(free, known, told, settings.models[`${account.id}.${id}`]);
}

function wireOf({ vendor, api, baseUrl, apiVersion }: Account, facts: ModelFacts, isKnown: boolean): Wire {
  if (!vendor.wire.startsWith("openai")) return vendor.wire;
  // Look-alikes of OpenAI's service, and Azure's dated versions, are sure to have only the older API.
  const isLookAlike = vendor.baseUrl !== undefined && baseUrl !== vendor.baseUrl && !isKnown;
  const choice = api ?? facts.api ?? (isLookAlike || /^\d/.test(apiVersion ?? "") ? "chat" : undefined);
  if (choice === "messages") return "anthropic";
  return choice ? `openai-${choice}` : vendor.wire;
}

/** The first usable account or, for a bare id, the first whose vendor has that model. */
export async function defaultAccount(source: ModelSource, id?: string): Promise<Account> {
  const entries = [...accountEntries(source)].filter((entry) => entry.configured && !entry.disabled);
  if (id && entries.length > 1) {
    const catalogue = await catalogueOf(source);
    const has = (entry: AccountEntry) => Number(Boolean(catalogue.facts(catalogueName(entry) ?? "", id)));
    entries.sort((a, b) => has(b) - has(a));
  }
  let problem: unknown;
  for (const entry of entries) {
    try {
      return await openAccount(source, entry);
    } catch (error) {
      problem ??= error;
    }
  }
  throw (
    problem ??
    new PandoError(
      "missing_key",
      'No model is set up. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or LOCAL_ENDPOINT (such as http://localhost:8080/v1) for a server of your own. "pando doctor" lists the other providers.',
    )
  );
}

/** Asks for a context window that `resolveModel` left open, so that a short task never waits for it. */
export async function lookUpWindow(
  source: ModelSource,
  model: Model,
  signal: AbortSignal,
): Promise<number | undefined> {
  const listed = await (await import("./listing")).discoverModels(model.account, signal).catch(() => undefined);
  const own = listed?.find(({ id }) => id === model.id) ?? (listed?.length === 1 ? listed[0] : undefined);
  return own?.contextWindow ?? (await catalogueOf(source)).windowAnywhere(model.id);
}
