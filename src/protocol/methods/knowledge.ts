export const knowledgeMethods = {};
