import type { webMethods } from "../../protocol/methods/web";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof webMethods> = {};
