import type { integrationsMethods } from "../../protocol/methods/integrations";
import type { Handlers } from "../handler";

export const handlers: Handlers<typeof integrationsMethods> = {};
