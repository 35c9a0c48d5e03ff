import { section } from "./setting";
import { bannedCommandSettings } from "./shell";

export const filtersSettings = {
  bash: section({ ...bannedCommandSettings }, "Commands and their output"),
};
