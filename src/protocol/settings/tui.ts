export const tuiSettings = {};
