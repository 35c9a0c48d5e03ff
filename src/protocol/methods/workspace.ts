export const workspaceMethods = {};
