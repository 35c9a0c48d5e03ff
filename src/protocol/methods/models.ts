export const modelsMethods = {};
