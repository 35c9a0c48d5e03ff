import type { Command } from "../command";

export const releaseCommands: Command[] = [];
