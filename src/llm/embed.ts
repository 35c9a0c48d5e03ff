import { PandoError } from "../protocol/errors";
import { withRetries } from "./call";
import type { Account, Embeddings } from "./types";
import { ADAPTERS } from "./vendors";

/** Within every provider's limit on one request. */
const BATCH = 64;
const TIMEOUT_MS = 120_000;

/** One vector for each text, in order. */
export async function embed(
  account: Account,
  model: string,
  texts: string[],
  signal: AbortSignal,
  { maxRetries = 3, dimensions }: { maxRetries?: number; dimensions?: number } = {},
): Promise<Embeddings> {
  const adapter = await ADAPTERS[account.vendor.wire]();
  if (!adapter.embed)
    throw new PandoError(
      "usage",
      `${account.vendor.label} has no embeddings in Pando. Pick another provider for them.`,
    );
  const all: Embeddings = { vectors: [], tokens: 0 };
  for (let at = 0; at < texts.length; at += BATCH) {
    const batch = texts.slice(at, at + BATCH).map((text) => text.toWellFormed());
    const { vectors, tokens } = await withRetries(account, { maxRetries, signal }, (authorized) =>
      adapter.embed!(
        authorized,
        { model, input: batch, dimensions },
        AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      ),
    );
    if (vectors.length !== batch.length || vectors.some((vector) => !vector.length))
      throw new PandoError(
        "provider",
        `${account.id}.${model} gave no vector for some texts. Is it an embedding model?`,
      );
    all.vectors.push(...vectors);
    all.tokens += tokens;
  }
  return all;
}
