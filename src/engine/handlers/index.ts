import { commandsMethods } from "../../protocol/methods/commands";
import { delegationMethods } from "../../protocol/methods/delegation";
import { executorMethods } from "../../protocol/methods/executor";
import { filtersMethods } from "../../protocol/methods/filters";
import { importMethods } from "../../protocol/methods/import";
import { integrationsMethods } from "../../protocol/methods/integrations";
import { knowledgeMethods } from "../../protocol/methods/knowledge";
import { modelsMethods } from "../../protocol/methods/models";
import { setupMethods } from "../../protocol/methods/setup";
import { webMethods } from "../../protocol/methods/web";
import { workspaceMethods } from "../../protocol/methods/workspace";
import type { Area } from "../handler";

/** The handlers of an area load when one of its methods is first called. */
export const AREAS: Area[] = [
  { methods: modelsMethods, load: () => import("./models") },
  { methods: filtersMethods, load: () => import("./filters") },
  { methods: commandsMethods, load: () => import("./commands") },
  { methods: workspaceMethods, load: () => import("./workspace") },
  { methods: integrationsMethods, load: () => import("./integrations") },
  { methods: executorMethods, load: () => import("./executor") },
  { methods: knowledgeMethods, load: () => import("./knowledge") },
  { methods: webMethods, load: () => import("./web") },
  { methods: delegationMethods, load: () => import("./delegation") },
  { methods: setupMethods, load: () => import("./setup") },
  { methods: importMethods, load: () => import("./import") },
];
