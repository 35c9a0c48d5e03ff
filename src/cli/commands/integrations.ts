import type { Command } from "../command";

export const integrationsCommands: Command[] = [];
