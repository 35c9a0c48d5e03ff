import { join } from "node:path";
import { readText, writeAtomically } from "../platform/files";
import { cacheDirectory } from "../platform/paths";
import { toProviderError } from "./errors";
import type { Account, ListedModel } from "./types";
import { ADAPTERS } from "./vendors";

const TIMEOUT_MS = 10_000;

const cacheFile = ({ env, id, baseUrl }: Account): string =>
  join(cacheDirectory(env), "models", `${Bun.hash(`${id} ${baseUrl}`).toString(36)}.json`);

/** What the account listed when it was last asked. */
export async function rememberedModels(account: Account): Promise<ListedModel[]> {
  try {
    return JSON.parse((await readText(cacheFile(account))) ?? "[]") as ListedModel[];
  } catch {
    return [];
  }
}

/** Asks an account for its models. Undefined if its API has no list. With `wanted`, the others may be left out. */
export async function discoverModels(
  account: Account,
  signal?: AbortSignal,
  wanted?: string,
): Promise<ListedModel[] | undefined> {
  const limit = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
  let models: ListedModel[] | undefined;
  try {
    const adapter = await ADAPTERS[account.vendor.wire]();
    models = await adapter.listModels?.((await account.authorize?.(limit, false)) ?? account, limit, wanted);
  } catch (error) {
    signal?.throwIfAborted();
    // Not every vendor has a list. At another address, its absence more likely means that the address is wrong.
    const { baseUrl, auth } = account.vendor;
    if ((error as { status?: number }).status === 404 && !auth && account.baseUrl === baseUrl) return undefined;
    throw toProviderError(limit.aborted ? new Error(`no answer in ${TIMEOUT_MS / 1000} s`) : error, account);
  }
  const isPartial = wanted && account.vendor.wire === "ollama";
  if (!models || isPartial || JSON.stringify(models) === JSON.stringify(await rememberedModels(account))) return models;
  try {
    writeAtomically(cacheFile(account), JSON.stringify(models));
  } catch {
    // With a home that cannot be written to, the account is asked again next time.
  }
  return models;
}
