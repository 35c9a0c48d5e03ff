import type { Command } from "../command";

export const serversCommands: Command[] = [];
