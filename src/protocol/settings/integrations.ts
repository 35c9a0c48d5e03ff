export const integrationsSettings = {};
