import { onCleanup } from "solid-js";
import { type Theme, THEMES } from "../../protocol/settings/tui";
import { useTui } from "../context";
import { saveSetting } from "../panels/setting-editor";
import { Diff } from "../widgets/diff";
import { Picker } from "../widgets/picker";

const ABOUT: Partial<Record<Theme, string>> = {
  auto: "Keep the terminal's background, and suit the colours to it",
  ansi: "Use only the terminal's own colours",
};

const SAMPLE = {
  path: "sample.ts",
  kind: "change",
  added: 1,
  removed: 1,
  patch: '@@ -1,2 +1,2 @@\n // A sample\n-const grove = count("aspen", 1);\n+const grove = count("aspen", 47_000);\n',
} as const;

/** The screen takes on each theme as it is chosen, and keeps the one that is picked. */
export function Themes() {
  const tui = useTui();
  const saved = tui.project.settings.theme;
  onCleanup(() => tui.tryTheme(undefined));
  return (
    <Picker
      title="Theme"
      items={THEMES}
      row={(theme) => ({ label: theme, detail: ABOUT[theme] })}
      current={(theme) => theme === saved}
      onMove={tui.tryTheme}
      onPick={(theme) => saveSetting(tui, ["tui", "theme"], theme).then(tui.close)}
    >
      <Diff file={SAMPLE} />
    </Picker>
  );
}
