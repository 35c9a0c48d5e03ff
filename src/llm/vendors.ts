import type { Adapter } from "./types";

export const ADAPTERS = {
  "openai-chat": async (): Promise<Adapter> => (await import("./adapters/openai-chat")).openaiChat,
  "openai-responses": async (): Promise<Adapter> => (await import("./adapters/openai-responses")).openaiResponses,
  anthropic: async (): Promise<Adapter> => (await import("./adapters/anthropic")).anthropic,
  gemini: async (): Promise<Adapter> => (await import("./adapters/gemini")).gemini,
  bedrock: async (): Promise<Adapter> => (await import("./adapters/bedrock")).bedrock,
  ollama: async (): Promise<Adapter> => (await import("./adapters/ollama")).ollama,
};

export type Wire = keyof typeof ADAPTERS;

export interface Vendor {
  label: string;
  wire: Wire;
  aliases?: string[];
  baseUrl?: string;
  /** Its variables are `<prefix>_API_KEY`, `<prefix>_BASE_URL` and `<prefix>_MODEL`. */
  prefixes: string[];
  /** Further variables for the key and the address. */
  keyEnv?: string;
  baseUrlEnv?: string;
  /** How it is authorized, if not by a key that it insists on. */
  auth?: "optional" | "azure" | "aws" | "google" | "copilot";
  /** Its key goes into this header too. */
  keyHeader?: string;
  /** Its models' facts are under this vendor in the catalogue; null if it has none there. */
  catalogue?: string | null;
  /** The server is asked about a model before that is used. */
  describesModels?: true;
  /** It runs on the user's own machine, and charges nothing. */
  free?: true;
  /** Unset if the server is asked for its first model. */
  defaultModel?: string;
  /** For titles. */
  smallModel?: string;

  // The dialects of Chat Completions.
  maxTokensField?: "max_completion_tokens";
  /** How an effort is asked for; `reasoning_effort` if unset. */
  thinking?: "switch" | "switch+effort" | "enable_thinking" | "reasoning" | "template" | "fixed";
  /** It takes no temperature unless thinking is turned off. */
  thinksUnsampled?: true;
  /** It wants `reasoning_content` on each earlier message of the model. */
  returnsReasoning?: true;
  /** How it is told what to cache: by `prompt_cache_key`, or by markers where a model charges for writing. */
  cache?: "key" | "markers";
  /** Call ids are nine letters and digits, a user's message cannot follow a tool's, and reasoning is part of the content. */
  mistralRules?: true;
  /** It refuses `stream_options`. */
  usageUnasked?: true;
  /** Part of every request's body. */
  params?: Record<string, unknown>;
}

const chat = (label: string, prefixes: string[], baseUrl: string | undefined, rest: Partial<Vendor>): Vendor => ({
  label,
  wire: "openai-chat",
  prefixes,
  baseUrl,
  ...rest,
});

const COMPLETION_TOKENS = { maxTokensField: "max_completion_tokens" } as const;
const THINKS_ALOUD = { thinking: "switch", returnsReasoning: true } as const;
const OWN_SERVER = { auth: "optional", catalogue: null } as const;

/** In the order in which a default model is looked for. Credentials that are often set for other ends come last. */
export const VENDORS: Record<string, Vendor> = {
  anthropic: {
    label: "Anthropic",
    wire: "anthropic",
    aliases: ["claude"],
    prefixes: ["ANTHROPIC"],
    baseUrl: "https://api.anthropic.com",
    defaultModel: "claude-sonnet-5-6",
    smallModel: "claude-haiku-5-5",
  },
  openai: {
    label: "OpenAI",
    wire: "openai-responses",
    prefixes: ["OPENAI"],
    baseUrl: "https://api.openai.com/v1",
    defaultModel: "gpt-6.2-sol",
    smallModel: "gpt-6-luna",
    cache: "key",
    ...COMPLETION_TOKENS,
  },
  gemini: {
    label: "Google Gemini",
    wire: "gemini",
    aliases: ["google"],
    prefixes: ["GEMINI"],
    baseUrl: "https://generativelanguage.googleapis.com",
    defaultModel: "gemini-pro-latest",
    smallModel: "gemini-flash-lite-latest",
  },
  openrouter: chat("OpenRouter", ["OPENROUTER"], "https://openrouter.ai/api/v1", {
    defaultModel: "anthropic/claude-sonnet-5.6",
    thinking: "reasoning",
    cache: "markers",
  }),
  groq: chat("Groq", ["GROQ"], "https://api.groq.com/openai/v1", {
    defaultModel: "openai/gpt-oss-120b",
    ...COMPLETION_TOKENS,
  }),
  xai: chat("xAI", ["XAI"], "https://api.x.ai/v1", { defaultModel: "grok-4.7", ...COMPLETION_TOKENS }),
  mistral: chat("Mistral", ["MISTRAL"], "https://api.mistral.ai/v1", {
    defaultModel: "mistral-medium-latest",
    cache: "key",
    mistralRules: true,
    usageUnasked: true,
  }),
  deepseek: chat("DeepSeek", ["DEEPSEEK"], "https://api.deepseek.com", {
    defaultModel: "deepseek-v4-pro",
    ...THINKS_ALOUD,
    thinking: "switch+effort",
  }),
  xiaomi: chat("Xiaomi MiMo", ["XIAOMI", "MIMO"], "https://api.xiaomimimo.com/v1", {
    aliases: ["mimo"],
    defaultModel: "mimo-v2.6-pro",
    thinksUnsampled: true,
    keyHeader: "api-key",
    ...THINKS_ALOUD,
    ...COMPLETION_TOKENS,
  }),
  kimi: chat("Kimi", ["KIMI", "MOONSHOT"], "https://api.moonshot.cn/v1", {
    aliases: ["moonshot"],
    defaultModel: "kimi-k2.6",
    cache: "key",
    ...THINKS_ALOUD,
    ...COMPLETION_TOKENS,
  }),
  zhipu: chat("Zhipu", ["ZHIPU", "BIGMODEL", "GLM"], "https://open.bigmodel.cn/api/paas/v4", {
    aliases: ["glm", "bigmodel"],
    defaultModel: "glm-5.1",
    ...THINKS_ALOUD,
  }),
  minimax: chat("MiniMax", ["MINIMAX", "MINIMAXI"], "https://api.minimaxi.com/v1", {
    defaultModel: "MiniMax-M3",
    thinking: "fixed",
    params: { reasoning_split: true },
    ...COMPLETION_TOKENS,
  }),
  qwen: chat("Qwen", ["QWEN", "DASHSCOPE", "BAILIAN"], "https://dashscope.aliyuncs.com/compatible-mode/v1", {
    aliases: ["dashscope", "bailian"],
    defaultModel: "qwen3.7-max",
    thinking: "enable_thinking",
  }),
  stepfun: chat("Stepfun", ["STEPFUN", "STEP", "STEP_PLAN"], "https://api.stepfun.com/v1", {
    aliases: ["step"],
    defaultModel: "step-3.7-flash",
  }),
  azure: {
    label: "Azure OpenAI",
    wire: "openai-responses",
    prefixes: ["AZURE_OPENAI"],
    baseUrlEnv: "AZURE_OPENAI_ENDPOINT",
    auth: "azure",
    defaultModel: "gpt-5.5",
    cache: "key",
    ...COMPLETION_TOKENS,
  },
  vertexai: {
    label: "Vertex AI",
    wire: "gemini",
    aliases: ["vertex"],
    prefixes: ["VERTEXAI"],
    auth: "google",
    catalogue: "gemini",
    defaultModel: "gemini-3.1-pro-preview",
  },
  local: chat("Local server", ["LOCAL"], undefined, { ...OWN_SERVER, baseUrlEnv: "LOCAL_ENDPOINT" }),
  ollama: {
    label: "Ollama",
    wire: "ollama",
    prefixes: ["OLLAMA"],
    baseUrl: "http://localhost:11434",
    describesModels: true,
    free: true,
    ...OWN_SERVER,
  },
  "llama-cpp": chat("llama.cpp", ["LLAMACPP"], "http://localhost:8080/v1", {
    aliases: ["llamacpp"],
    thinking: "template",
    describesModels: true,
    free: true,
    ...OWN_SERVER,
  }),
  "openai-compatible": chat("Compatible server", [], undefined, OWN_SERVER),
  copilot: chat("GitHub Copilot", [], "https://api.githubcopilot.com", {
    aliases: ["github-copilot"],
    keyEnv: "GITHUB_TOKEN",
    auth: "copilot",
    describesModels: true,
    defaultModel: "claude-sonnet-5.5",
  }),
  bedrock: {
    label: "Amazon Bedrock",
    wire: "bedrock",
    prefixes: ["BEDROCK"],
    keyEnv: "AWS_BEARER_TOKEN_BEDROCK",
    auth: "aws",
    defaultModel: "global.anthropic.claude-sonnet-5-5",
  },
};

/** The key in `VENDORS` for a type as a user wrote it. */
export function vendorType(spelling: string): string | undefined {
  const name = spelling.toLowerCase();
  return Object.hasOwn(VENDORS, name)
    ? name
    : Object.keys(VENDORS).find((type) => VENDORS[type]!.aliases?.includes(name));
}

export const keyVariables = ({ prefixes, keyEnv }: Vendor): string[] => [
  ...(keyEnv ? [keyEnv] : []),
  ...prefixes.map((prefix) => `${prefix}_API_KEY`),
];
