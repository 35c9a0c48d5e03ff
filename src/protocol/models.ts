import type { Effort } from "./session";

/** US dollars for a million tokens. Cache prices that are not given are those of `input`. */
export interface Prices {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** The prices of a request whose prompt is longer than `tokens`. */
  above?: Omit<Prices, "above"> & { tokens: number };
}

/** What is known of a model. A key that is missing is not known. */
export interface ModelFacts {
  label?: string;
  contextWindow?: number;
  maxOutput?: number;
  prices?: Prices;
  images?: boolean;
  tools?: boolean;
  /** The levels of reasoning that it takes, lowest first. Empty if it does not reason. */
  efforts?: Effort[];
  /** Its reasoning is set as a number of tokens, not as a level. */
  thinkingBudget?: boolean;
  /** False if it refuses `temperature` and `top_p`. */
  sampling?: boolean;
  /** The API that serves it, where its provider has several: one of OpenAI's two, or Anthropic's. */
  api?: "chat" | "responses" | "messages";
}

export interface ModelInfo extends ModelFacts {
  /** `<account>.<id>`: what `--model` and `session.configure` take. */
  name: string;
  id: string;
  account: string;
  usable: boolean;
  /** Why it cannot be used, and what to do. */
  problem?: string;
  /** A session that names no model gets this one. */
  isDefault: boolean;
}

export interface ProviderInfo {
  /** The account's id, which is the type unless the settings name it. */
  id: string;
  type: string;
  label: string;
  /** The settings or the environment mention it. */
  configured: boolean;
  usable: boolean;
  problem?: string;
  baseUrl?: string;
  /** What connecting asks for: a key, an address, both, a device login, or the cloud's own credentials. */
  needs: ("apiKey" | "baseUrl" | "login" | "cloud")[];
  /** The variable from which its key is read. */
  keyEnv?: string;
  defaultModel?: string;
}

/** A login that the user completes in a browser. */
export interface DeviceLogin {
  url: string;
  code: string;
  /** Milliseconds since 1970. */
  expiresAt: number;
}
