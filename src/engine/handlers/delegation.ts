import type { delegationMethods } from "../../protocol/methods/delegation";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof delegationMethods> = {};
