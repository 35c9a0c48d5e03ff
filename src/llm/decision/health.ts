import * as v from "valibot";
import { messageOf, PandoError } from "../../protocol/errors";
import type { ModelSource } from "../types";
import { decide, decisionSettings, request } from "./client";

const OLDEST_OLLAMA = "0.35.0";
/** The first question may have to wait for the model to load. */
const HEALTH_MS = 20_000;

const Tags = v.object({
  models: v.array(v.object({ name: v.string(), capabilities: v.optional(v.array(v.string()), []) })),
});
const Entry = v.union([v.string(), v.partial(v.object({ id: v.string(), name: v.string(), model: v.string() }))]);
const Listing = v.partial(v.object({ models: v.array(Entry), data: v.array(Entry) }));

/** The provider's models, and whether each can make decisions as far as it says. */
export async function decisionModels(
  source: ModelSource,
  signal: AbortSignal,
): Promise<{ name: string; decides: boolean }[]> {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(HEALTH_MS)]);
  if (decisionSettings(source.settings).provider === "ollama") {
    const { models } = await request(source, "/api/tags", Tags, limit);
    return models.map(({ name, capabilities }) => ({
      name,
      decides: capabilities.includes("decision") && !/[:-]cloud$/.test(name),
    }));
  }
  const { models, data } = await request(source, "/v1/models", Listing, limit);
  const names = (models ?? data ?? []).map((entry) =>
    typeof entry === "string" ? entry : (entry.id ?? entry.name ?? entry.model ?? ""),
  );
  // A gateway lists its chat models too, and marks nothing. Where some are Jev's, those are the ones.
  const isJev = (name: string) => /(^|\/)(jev|tev)|^typesafe\//.test(name);
  return names.filter(Boolean).map((name) => ({ name, decides: isJev(name) || !names.some(isJev) }));
}

/** Tries the decision model for real, waiting at most `limitMs`. */
export async function decisionHealth(
  source: ModelSource,
  outer: AbortSignal,
  limitMs = HEALTH_MS,
): Promise<{ ok: boolean; text: string }> {
  const { provider, model, timeoutMs } = decisionSettings(source.settings);
  if (!model) return { ok: false, text: "not set up: it has no model" };
  const signal = AbortSignal.any([outer, AbortSignal.timeout(limitMs)]);
  const unfit = (why: string) => new PandoError("decision", why);
  try {
    const facts = [provider, `model "${model}"`];
    if (provider === "ollama") {
      const { version } = await request(source, "/api/version", v.object({ version: v.string() }), signal);
      if (Bun.semver.order(version.replace(/-.*/, ""), OLDEST_OLLAMA) < 0)
        throw unfit(`Ollama ${version} is older than ${OLDEST_OLLAMA}; update it`);
      const listed = (await decisionModels(source, signal)).find(
        ({ name }) => name === model || name === `${model}:latest`,
      );
      if (!listed) throw unfit(`Ollama does not have it; run "ollama pull ${model}"`);
      if (!listed.decides) throw unfit(`${model} is not a local decision model`);
      facts.push(`version ${version}`);
    }
    const started = performance.now();
    await decide(
      source,
      { request: "Hello" },
      {
        probe: {
          instructions: "Is this a greeting?",
          criteria: [
            ["yes", null],
            ["no", null],
          ],
        },
      },
      signal,
    );
    const ms = Math.round(performance.now() - started);
    facts.splice(2, 0, `${ms} ms${ms > timeoutMs ? `, which is over the timeout of ${timeoutMs} ms` : ""}`);
    return { ok: true, text: `healthy (${facts.join(", ")})` };
  } catch (error) {
    return { ok: false, text: `unhealthy: ${messageOf(error)}` };
  }
}
