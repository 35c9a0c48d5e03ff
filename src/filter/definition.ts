import * as v from "valibot";
import { wholeNumber } from "../protocol/settings/setting";

const count = v.optional(wholeNumber, 0);
const patterns = v.optional(v.array(v.string()), []);

export const FilterCases = v.array(
  v.object({ name: v.optional(v.string(), "unnamed"), input: v.string(), expected: v.string() }),
);

/** One `[filters.<name>]` table. */
export const FilterTable = v.pipe(
  v.object({
    description: v.optional(v.string(), ""),
    match_command: v.string(),
    match_content: v.optional(v.string()),
    strip_ansi: v.optional(v.boolean(), false),
    replace: v.optional(v.array(v.object({ pattern: v.string(), replacement: v.string() })), []),
    match_output: v.optional(
      v.array(v.object({ pattern: v.string(), message: v.string(), unless: v.optional(v.string()) })),
      [],
    ),
    strip_lines_matching: patterns,
    keep_lines_matching: patterns,
    truncate_lines_at: count,
    head_lines: count,
    tail_lines: count,
    max_lines: count,
    on_empty: v.optional(v.string()),
    tests: v.optional(FilterCases, []),
  }),
  v.check(
    (table) => !table.strip_lines_matching.length || !table.keep_lines_matching.length,
    "Set strip_lines_matching or keep_lines_matching, not both",
  ),
);

export type FilterTable = v.InferOutput<typeof FilterTable>;

export interface Pattern {
  test(text: string): boolean;
  /** `replacement` refers to groups as `$1`, `${1}` or `${name}`. */
  replaceAll(text: string, replacement: string): string;
}

export interface Filter extends FilterTable {
  name: string;
  /** The file that it came from, or `built-in`. */
  source: string;
  /** The two dialects differ in how they cut lines and mark omissions. */
  dialect: "pando" | "rtk";
  /** Returns the same object for the same text. */
  pattern(source: string): Pattern;
}

/** One pattern for a list of them. Flags such as `(?i)` stay inside their own group. */
export const anyOf = (sources: string[]): string => sources.map((source) => `(?:${source})`).join("|");
