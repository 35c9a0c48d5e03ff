import * as v from "valibot";
import type { DeviceLogin, ModelInfo, ProviderInfo } from "../models";
import type { TurnOutcome } from "../session";
import { returns } from "./method";

const account = v.optional(v.string(), "copilot");

export const modelsMethods = {
  "model.list": {
    description: "The models of the usable accounts, or with `all` of every provider. Only `discover` uses the network",
    params: v.object({
      account: v.optional(v.string()),
      all: v.optional(v.boolean(), false),
      /** First ask each usable account which models it has. */
      discover: v.optional(v.boolean(), false),
    }),
    result: returns<ModelInfo[]>(),
    readOnly: true,
  },
  "model.refresh": {
    description: "Fetch the current catalogue from models.dev",
    params: v.object({}),
    result: returns<{ models: number }>(),
  },
  "provider.list": {
    description: "Every account and type of provider, and why it cannot be used. Only `check` uses the network",
    params: v.object({ account: v.optional(v.string()), check: v.optional(v.boolean(), false) }),
    result: returns<ProviderInfo[]>(),
    readOnly: true,
  },
  "provider.connect": {
    description: "Try a key or an address, and save it, encrypted, in the user's own settings",
    params: v.object({
      type: v.string(),
      /** For a second account of the type. */
      id: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/, "An account's id has only letters, digits, _ and -"))),
      apiKey: v.optional(v.pipe(v.string(), v.trim())),
      baseUrl: v.optional(v.pipe(v.string(), v.trim())),
      /** False saves it untried. */
      check: v.optional(v.boolean(), true),
    }),
    result: returns<ProviderInfo & { model?: string }>(),
  },
  "provider.login": {
    description: "Start GitHub Copilot's device login. Show the code, then call provider.awaitLogin",
    params: v.object({ account }),
    result: returns<DeviceLogin>(),
  },
  "provider.awaitLogin": {
    description: "Wait until the user has completed the device login",
    params: v.object({ account }),
    result: returns<ProviderInfo>(),
  },
  "provider.logout": {
    description: "Forget a device login",
    params: v.object({ account }),
    result: returns<{ removed: boolean }>(),
  },
  "session.compact": {
    description: "Summarise the conversation so far. It runs as a turn, and returns when that has ended",
    params: v.object({ session: v.string(), /** What the summary should dwell on. */ focus: v.optional(v.string()) }),
    result: returns<TurnOutcome>(),
  },
};
