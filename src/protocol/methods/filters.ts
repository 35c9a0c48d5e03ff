export const filtersMethods = {};
