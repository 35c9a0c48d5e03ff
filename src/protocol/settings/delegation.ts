export const delegationSettings = {};
