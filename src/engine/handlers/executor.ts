import type { executorMethods } from "../../protocol/methods/executor";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof executorMethods> = {};
