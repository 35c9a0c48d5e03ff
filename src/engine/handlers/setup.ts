import type { setupMethods } from "../../protocol/methods/setup";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof setupMethods> = {};
