import { type CliRenderer, RGBA, SyntaxStyle } from "@opentui/core";

const DARK = {
  text: "#dfe3e8",
  background: "#14171a",
  muted: "#949ca6",
  border: "#4a525b",
  accent: "#e8b64c",
  success: "#7ec98a",
  warning: "#f0a15e",
  error: "#f47f7f",
  info: "#74b8e8",
  surface: "#262b30",
  selected: "#39414a",
  added: "#1b3524",
  removed: "#422226",
  addedWords: "#2a5a38",
  removedWords: "#74303a",
  keyword: "#cf9bf0",
  string: "#a3d08a",
  number: "#f0b07a",
  name: "#82bdf2",
  type: "#6fd0c8",
};

const LIGHT: typeof DARK = {
  text: "#1f2429",
  background: "#fcfcfa",
  muted: "#626b75",
  border: "#b2b9c0",
  accent: "#8f5f00",
  success: "#1c7533",
  warning: "#ad4e00",
  error: "#c2262e",
  info: "#0c62ad",
  surface: "#eeeeea",
  selected: "#dcdfe3",
  added: "#dcf5e0",
  removed: "#fde2e2",
  addedWords: "#aee6b8",
  removedWords: "#f9b9b9",
  keyword: "#8a35bd",
  string: "#2a701c",
  number: "#a34a00",
  name: "#1259b3",
  type: "#066e6a",
};

export type Tone = keyof typeof DARK;
export type Colors = Record<Tone, RGBA>;

const BACKGROUNDS: string[] = [
  "background",
  "surface",
  "selected",
  "added",
  "removed",
  "addedWords",
  "removedWords",
] satisfies Tone[];

/** Places in the terminal's palette. Other tones are its text and background. */
const ANSI: Record<string, number> = {
  muted: 8,
  border: 8,
  accent: 3,
  success: 2,
  warning: 3,
  error: 1,
  info: 4,
  keyword: 5,
  string: 2,
  number: 3,
  name: 4,
  type: 6,
} satisfies Partial<Record<Tone, number>>;

/** `own` names the tones that are left to the terminal: none, its text and background, or all, with or without its palette. */
export function colorsOf(mode: "dark" | "light", own: "none" | "base" | "palette" | "all"): Colors {
  const color = (tone: string, hex: string) => {
    if (own === "none" || (own === "base" && tone !== "text" && tone !== "background")) return RGBA.fromHex(hex);
    if (own === "palette" && tone in ANSI) return RGBA.fromIndex(ANSI[tone]!);
    return BACKGROUNDS.includes(tone) ? RGBA.defaultBackground(hex) : RGBA.defaultForeground(hex);
  };
  const entries = Object.entries(mode === "dark" ? DARK : LIGHT).map(([tone, hex]) => [tone, color(tone, hex)]);
  return Object.fromEntries(entries) as Colors;
}

/** Whether colours may be mixed, which gives ones outside the terminal's palette. */
export const hasShades = (colors: Colors): boolean => colors.accent.intent === "rgb";

export const markdownStyle = (colors: Colors, renderer: CliRenderer): SyntaxStyle =>
  SyntaxStyle.fromStyles(
    {
      default: { fg: colors.text },
      conceal: { fg: colors.border },
      "markup.heading": { fg: colors.accent, bold: true },
      ...Object.fromEntries(
        [1, 2, 3, 4, 5, 6].map((level) => [
          `markup.heading.${level}`,
          { fg: level < 3 ? colors.accent : colors.text, bold: true },
        ]),
      ),
      "markup.strong": { bold: true },
      "markup.italic": { italic: true },
      "markup.strikethrough": { strikethrough: true },
      "markup.raw": { fg: colors.info },
      "markup.list": { fg: colors.muted },
      "markup.quote": { fg: colors.muted, italic: true },
      "markup.link": { fg: colors.muted },
      "markup.link.label": { fg: colors.info, underline: true },
      "markup.link.url": { fg: colors.muted, underline: true },
    },
    renderer.nativeScene,
  );
