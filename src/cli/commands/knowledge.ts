import type { Command } from "../command";

export const knowledgeCommands: Command[] = [];
