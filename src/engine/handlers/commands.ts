import type { commandsMethods } from "../../protocol/methods/commands";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof commandsMethods> = {};
