import type { workspaceMethods } from "../../protocol/methods/workspace";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof workspaceMethods> = {};
