import type { Adapter } from "./types";

export const ADAPTERS = {
  "openai-chat": async (): Promise<Adapter> => (await import("./adapters/openai-chat")).openaiChat,
  anthropic: async (): Promise<Adapter> => (await import("./adapters/anthropic")).anthropic,
};

export interface Vendor {
  wire: keyof typeof ADAPTERS;
  baseUrl?: string;
  baseUrlEnv?: string;
  /** Unset if the vendor needs no key. */
  keyEnv?: string;
  /** Unset if the server is asked for its first model. */
  defaultModel?: string;
  maxTokensField?: "max_completion_tokens";
}

/** In the order in which a default model is looked for. */
export const VENDORS: Record<string, Vendor> = {
  anthropic: {
    wire: "anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    keyEnv: "ANTHROPIC_API_KEY",
    defaultModel: "claude-sonnet-5-6",
  },
  openai: {
    wire: "openai-chat",
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    keyEnv: "OPENAI_API_KEY",
    defaultModel: "gpt-5.5",
    maxTokensField: "max_completion_tokens",
  },
  local: { wire: "openai-chat", baseUrlEnv: "LOCAL_ENDPOINT" },
  "openai-compatible": { wire: "openai-chat" },
};
