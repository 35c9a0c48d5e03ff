import * as v from "valibot";
import { EFFORTS } from "../session";
import { describe, duration, optional, section, setting, wholeNumber } from "./setting";
import { isTable } from "./shape";

const connection = {
  apiKey: optional(v.string(), "The key, or env:NAME to read it from a variable", { secret: true }),
  baseUrl: optional(v.string(), "The API's address"),
  extraHeaders: optional(v.record(v.string(), v.string()), "Headers for every request", { secret: true }),
  disabled: optional(v.boolean(), "Do not use this account"),
};

/** An account waits as a whole: without its address, its key would go to the vendor's instead. */
const redirects = (account: unknown): boolean =>
  isTable(account) && ["baseUrl", "extraHeaders", "type"].some((key) => key in account);

const agent = (description: string) =>
  section(
    {
      model: optional(v.string(), "The model, as <provider>.<id>"),
      maxTokens: optional(wholeNumber, "The most tokens in one reply"),
      reasoningEffort: optional(v.picklist(EFFORTS), "How hard the model thinks"),
    },
    description,
  );

export const modelsSettings = {
  autoCompact: setting(v.boolean(), true, "Shrink the conversation when the context fills up"),
  providers: setting(
    v.record(v.string(), describe(v.object(connection), "An account", { trust: redirects })),
    {},
    "One account for each type of provider",
  ),
  providerAccounts: setting(
    v.array(
      describe(
        v.object({
          id: describe(v.string(), "The first part of its models' names"),
          type: optional(v.string(), "The type of provider; the id if unset"),
          ...connection,
        }),
        "An account",
        { trust: redirects },
      ),
    ),
    [],
    "Named accounts",
    { merge: "id" },
  ),
  agents: section({ coder: agent("The main agent") }, "Models"),
  requests: section(
    {
      maxRetries: setting(wholeNumber, 6, "How often a failed request is repeated", { keepEmpty: true }),
      firstByteTimeout: setting(duration, "15m", "How long a model may take to start its reply; 0 for no limit"),
      idleTimeout: setting(duration, "5m", "How long a reply may stay silent; 0 for no limit"),
    },
    "Model requests",
  ),
};
