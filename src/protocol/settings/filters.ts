import * as v from "valibot";
import { section, setting, strings } from "./setting";
import { bannedCommandSettings } from "./shell";

export const filtersSettings = {
  bash: section(
    {
      outputFilterDisabled: setting(
        v.boolean(),
        false,
        "Give the model command output unfiltered, up to the size bound",
      ),
      outputFilterPaths: setting(strings, [], "More filter files, tried after the project's and before the built-ins", {
        trust: true,
      }),
      ...bannedCommandSettings,
    },
    "Commands and their output",
  ),
};
