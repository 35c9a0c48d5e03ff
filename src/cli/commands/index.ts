import type { Command } from "../command";
import { commandsCommands } from "./commands";
import { delegationCommands } from "./delegation";
import { executorCommands } from "./executor";
import { filtersCommands } from "./filters";
import { integrationsCommands } from "./integrations";
import { knowledgeCommands } from "./knowledge";
import { modelsCommands } from "./models";
import { projectCommands } from "./project";
import { releaseCommands } from "./release";
import { serversCommands } from "./servers";
import { sessionsCommands } from "./sessions";
import { setupCommands } from "./setup";
import { webCommands } from "./web";

/** Every subcommand. These files hold declarations, and import anything heavy inside `run`. */
export const COMMANDS: Command[] = [
  ...projectCommands,
  ...sessionsCommands,
  ...modelsCommands,
  ...filtersCommands,
  ...commandsCommands,
  ...integrationsCommands,
  ...executorCommands,
  ...knowledgeCommands,
  ...webCommands,
  ...serversCommands,
  ...delegationCommands,
  ...setupCommands,
  ...releaseCommands,
];
