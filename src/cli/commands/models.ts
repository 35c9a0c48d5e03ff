import type { Command } from "../command";

export const modelsCommands: Command[] = [];
