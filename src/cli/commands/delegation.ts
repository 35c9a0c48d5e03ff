import type { Command } from "../command";

export const delegationCommands: Command[] = [];
