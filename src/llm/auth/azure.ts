import { messageOf } from "../../protocol/errors";
import { ProviderError } from "../errors";
import type { Account, ModelSource } from "../types";

const SCOPE = "https://cognitiveservices.azure.com/.default";

/** With a key, or else with a token from Entra ID. */
export function azureAccount({ env, secrets }: ModelSource, account: Account): Account {
  const { apiKey, headers } = account;
  if (apiKey) return { ...account, apiKey: undefined, headers: { "api-key": apiKey, ...headers } };
  if (env.AZURE_OPENAI_AD_TOKEN) return { ...account, apiKey: env.AZURE_OPENAI_AD_TOKEN };
  let token: (() => Promise<string>) | undefined;
  return {
    ...account,
    async authorize(abortSignal, renew) {
      try {
        const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
        if (!token || renew) token = getBearerTokenProvider(new DefaultAzureCredential(), SCOPE, { abortSignal });
        const current = await token();
        secrets.add(current);
        return { ...account, apiKey: current };
      } catch (error) {
        const why = messageOf(error).split("\n").slice(0, 2).join(" ");
        throw new ProviderError(
          "auth",
          `Entra ID gave no token (${why}). Run "az login", or set AZURE_OPENAI_API_KEY.`,
        );
      }
    },
  };
}
