import type { modelsMethods } from "../../protocol/methods/models";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof modelsMethods> = {};
