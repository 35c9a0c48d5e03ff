export const commandsSettings = {};
