import * as v from "valibot";
import { section, setting } from "./setting";

export const THEMES = ["auto", "dark", "light", "ansi"] as const;
export type Theme = (typeof THEMES)[number];

export const tuiSettings = {
  tui: section(
    {
      // Files written for the Go program name themes that do not exist here, and must still load.
      theme: setting(
        v.fallback(v.picklist(THEMES), "auto"),
        "auto",
        "Colours: auto keeps the terminal's background and suits them to it; ansi uses its palette",
        { common: true },
      ),
      vim: setting(v.boolean(), false, "Edit messages and files with Vim keys", { common: true }),
      mouse: setting(v.boolean(), true, "Scroll, click and select with the mouse; off leaves it to the terminal"),
      sidebar: setting(v.boolean(), true, "Show to-dos and changed files beside the conversation in a wide window"),
      notify: setting(v.boolean(), true, "Notify when a turn ends or needs you while the window is in the background", {
        common: true,
      }),
    },
    "The terminal interface's colours, keys, mouse and notifications",
  ),
};
