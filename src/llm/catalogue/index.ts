import { join } from "node:path";
import { readText } from "../../platform/files";
import { cacheDirectory, type Env } from "../../platform/paths";
import type { ModelFacts } from "../../protocol/models";
import { factsAfter, idsOf, joinFacts } from "./format";
import snapshot from "./snapshot.txt" with { type: "text" };

/** Named after the snapshot that it was fetched over, so that a newer binary does not read older facts. */
export const refreshedFile = (env: Env): string =>
  join(cacheDirectory(env), `catalogue-${Bun.hash(snapshot).toString(36)}.txt`);

const RELEASE_DATE = /[-@]\d{4}-?\d\d-?\d\d$/;

/** The snapshot in the binary, under whatever `pando models --refresh` last fetched. */
export async function loadCatalogue(env: Env) {
  const texts = [snapshot, (await readText(refreshedFile(env))) ?? ""];
  const find = (prefix: string, id: string): ModelFacts | undefined => {
    const [built, fetched] = texts.map((text) => factsAfter(text, `${prefix} ${id} `));
    // What a model refuses does not change, and models.dev leaves some of it out.
    const rules = built && { efforts: built.efforts, sampling: built.sampling };
    if (built ?? fetched) return joinFacts(built, fetched, rules);
    return RELEASE_DATE.test(id) ? find(prefix, id.replace(RELEASE_DATE, "")) : undefined;
  };
  return {
    ids: (vendor: string): string[] => [...new Set(texts.flatMap((text) => idsOf(text, vendor)))],
    facts: (vendor: string, id: string): ModelFacts | undefined => find(`\n${vendor}`, id),
    /** For a gateway that serves someone's model under its usual name. */
    windowAnywhere: (id: string): number | undefined => find("", id)?.contextWindow,
  };
}
