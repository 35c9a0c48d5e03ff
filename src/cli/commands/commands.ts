import type { Command } from "../command";

export const commandsCommands: Command[] = [];
