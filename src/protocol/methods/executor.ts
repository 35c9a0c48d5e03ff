export const executorMethods = {};
