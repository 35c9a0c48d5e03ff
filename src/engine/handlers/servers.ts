import type { serversMethods } from "../../protocol/methods/servers";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof serversMethods> = {};
