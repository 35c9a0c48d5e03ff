import type { Command } from "../command";

export const filtersCommands: Command[] = [];
