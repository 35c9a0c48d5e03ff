export const delegationMethods = {};
