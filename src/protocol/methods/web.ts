export const webMethods = {};
