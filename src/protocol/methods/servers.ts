export const serversMethods = {};
