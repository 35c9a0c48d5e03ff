import { messageOf } from "../protocol/errors";
import type { ModelInfo, ProviderInfo } from "../protocol/models";
import { type AccountEntry, accountEntries, findEntry, openAccount, requireEntry } from "./accounts";
import { loadCatalogue } from "./catalogue";
import { discoverModels, rememberedModels } from "./listing";
import { catalogueName, defaultAccount, defaultModelOf, factsOf } from "./resolve";
import type { ListedModel, ModelSource } from "./types";
import { keyVariables, type Vendor } from "./vendors";

function needsOf({ auth, baseUrl }: Vendor): ProviderInfo["needs"] {
  if (auth === "copilot") return ["login"];
  if (auth === "aws" || auth === "google") return ["cloud"];
  if (auth === "optional") return ["baseUrl"];
  return baseUrl ? ["apiKey"] : ["baseUrl", "apiKey"];
}

/** An account's state and the models that it lists. With `ask`, one that is set up is tried over the network. */
export async function inspect(
  source: ModelSource,
  entry: AccountEntry,
  ask: boolean,
): Promise<{ info: ProviderInfo; listed: ListedModel[] }> {
  const { id, type, vendor, configured } = entry;
  const info: ProviderInfo = {
    id,
    type,
    label: entry.displayName ?? vendor?.label ?? type,
    configured,
    usable: false,
    baseUrl: (entry.baseUrl ?? vendor?.baseUrl)?.replace(/\/\/[^/]*@/, "//"),
    needs: vendor ? needsOf(vendor) : [],
    keyEnv: vendor && keyVariables(vendor)[0],
    defaultModel: defaultModelOf(source, entry),
  };
  let listed: ListedModel[] = [];
  try {
    const account = await openAccount(source, entry);
    listed = await rememberedModels(account);
    if (!configured) info.problem = `The provider "${id}" is not set up. Name a model as ${id}.<id> to use it.`;
    else if (ask) listed = (await discoverModels(account)) ?? [];
    info.usable = configured;
    info.defaultModel = defaultModelOf(source, entry, listed);
  } catch (error) {
    info.problem = source.secrets.redact(messageOf(error));
  }
  return { info, listed };
}

/** A server of the user's own needs no settings: naming it is enough to have it tried. */
const asNamed = (entry: AccountEntry): AccountEntry => (entry.vendor?.free ? { ...entry, configured: true } : entry);

const entriesOf = (source: ModelSource, account?: string): AccountEntry[] =>
  account ? [asNamed(requireEntry(source, account))] : [...accountEntries(source)];

export const listProviders = (
  source: ModelSource,
  { account, check }: { account?: string; check: boolean },
): Promise<ProviderInfo[]> =>
  Promise.all(entriesOf(source, account).map(async (entry) => (await inspect(source, entry, check)).info));

/** The account that a new session would get, and the id if the settings name one. */
async function chosenModel(source: ModelSource): Promise<{ account?: string; id?: string }> {
  const name = source.settings.agents.coder.model;
  const [prefix = "", ...rest] = name?.split(".") ?? [];
  const named = prefix ? findEntry(source, prefix) : undefined;
  const account = named ?? (await defaultAccount(source, name).catch(() => undefined));
  return { account: account?.id, id: named ? rest.join(".") : name };
}

export async function listModels(
  source: ModelSource,
  options: { account?: string; all: boolean; discover: boolean },
): Promise<ModelInfo[]> {
  const [catalogue, chosen] = await Promise.all([loadCatalogue(source.env), chosenModel(source)]);
  const lists = entriesOf(source, options.account)
    .filter((entry) => options.all || options.account || (entry.configured && !entry.disabled))
    .map(async (entry): Promise<ModelInfo[]> => {
      const { info, listed } = await inspect(source, entry, options.discover);
      const vendorName = catalogueName(entry) ?? "";
      const isChosen = entry.id === chosen.account;
      const defaultId = isChosen ? chosen.id || defaultModelOf(source, entry, listed) : undefined;
      const described = Object.keys(source.settings.models).filter((name) => name.startsWith(`${entry.id}.`));
      const ids = new Set([
        ...(defaultId ? [defaultId] : []),
        ...described.map((name) => name.slice(entry.id.length + 1)),
        ...(listed.length ? listed.map((model) => model.id) : catalogue.ids(vendorName)),
      ]);
      return [...ids].map((id) => ({
        ...factsOf(source, entry, id, catalogue.facts(vendorName, id), listed),
        name: `${entry.id}.${id}`,
        id,
        account: entry.id,
        usable: info.usable,
        problem: info.problem,
        isDefault: id === defaultId,
      }));
    });
  return (await Promise.all(lists)).flat();
}
