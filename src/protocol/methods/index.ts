import type * as v from "valibot";
import { commandsMethods } from "./commands";
import { delegationMethods } from "./delegation";
import { executorMethods } from "./executor";
import { filtersMethods } from "./filters";
import { importMethods } from "./import";
import { integrationsMethods } from "./integrations";
import { knowledgeMethods } from "./knowledge";
import { modelsMethods } from "./models";
import { setupMethods } from "./setup";
import { webMethods } from "./web";
import { workspaceMethods } from "./workspace";
import type { ResultOf } from "./method";
import { sessionMethods } from "./sessions";

/** Every method. The typed client, validation and the REST surface all derive from this. */
export const METHODS = {
  ...sessionMethods,
  ...modelsMethods,
  ...filtersMethods,
  ...commandsMethods,
  ...workspaceMethods,
  ...integrationsMethods,
  ...executorMethods,
  ...knowledgeMethods,
  ...webMethods,
  ...delegationMethods,
  ...setupMethods,
  ...importMethods,
};

export type MethodName = keyof typeof METHODS;
export type Params<N extends MethodName> = v.InferInput<(typeof METHODS)[N]["params"]>;
export type Result<N extends MethodName> = ResultOf<(typeof METHODS)[N]>;
