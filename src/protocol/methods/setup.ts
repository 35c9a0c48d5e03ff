export const setupMethods = {};
