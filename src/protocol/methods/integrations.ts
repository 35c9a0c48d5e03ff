export const integrationsMethods = {};
