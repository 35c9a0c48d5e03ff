import type { Command } from "../command";

export const webCommands: Command[] = [];
