import type { filtersMethods } from "../../protocol/methods/filters";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof filtersMethods> = {};
