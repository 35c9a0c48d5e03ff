export const serversSettings = {};
