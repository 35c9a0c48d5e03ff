export const setupSettings = {};
