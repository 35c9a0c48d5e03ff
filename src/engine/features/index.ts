import type { Feature } from "../../context/feature";
import { commandsFeatures } from "./commands";
import { delegationFeatures } from "./delegation";
import { executorFeatures } from "./executor";
import { integrationsFeatures } from "./integrations";
import { knowledgeFeatures } from "./knowledge";
import { modelsFeatures } from "./models";
import { setupFeatures } from "./setup";

/** Hooks run in this order. These files are on the start path: each hook checks cheaply, then imports what it needs. */
export const FEATURES: Feature[] = [
  ...setupFeatures,
  ...commandsFeatures,
  ...modelsFeatures,
  ...integrationsFeatures,
  ...knowledgeFeatures,
  ...executorFeatures,
  ...delegationFeatures,
];
