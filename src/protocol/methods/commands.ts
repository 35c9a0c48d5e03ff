export const commandsMethods = {};
