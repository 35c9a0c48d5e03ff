import type { Command } from "../command";

export const setupCommands: Command[] = [];
