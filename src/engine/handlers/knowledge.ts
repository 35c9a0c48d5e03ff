import type { knowledgeMethods } from "../../protocol/methods/knowledge";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof knowledgeMethods> = {};
