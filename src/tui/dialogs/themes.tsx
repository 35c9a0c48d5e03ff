import { THEMES } from "../../protocol/settings/tui";
import { useTui } from "../context";
import { saveSetting } from "../panels/setting-editor";
import { Menu } from "../widgets/picker";

export function Themes() {
  const tui = useTui();
  const choices = THEMES.map((theme) => ({
    label: theme,
    detail: theme === "auto" ? "Keep the terminal's background, and suit the colours to it" : undefined,
    run: () => saveSetting(tui, ["tui", "theme"], theme),
  }));
  return <Menu title="Theme" choices={choices} current={THEMES.indexOf(tui.project.settings.theme)} />;
}
