import { expect, test } from "bun:test";
import { codeBlocks, keepLiterals } from "../../src/client/markdown";
import { seeded } from "../support/random";

const PIECES = ["a", "2", " ", "\t", "\n", "*", "__", "/", ".", "|", "`", "\\", "C:", "[", "]:", "|-|-|", "- ", "<b>"];

test("copied code keeps its tabs, also in a list or a quote, and without its closing fence", () => {
  const code = "all:\n\tcc a.c\n\n\t\tdone";
  const within = (first, rest) => `${first}\`\`\`make\n${code}\n\`\`\``.replaceAll("\n", `\n${rest}`);
  for (const text of [
    within("", ""),
    within("1. Run:\n\n", "   "),
    within("- ", "  "),
    within("> ", "> "),
    `~~~\n${code}`,
  ])
    expect(codeBlocks(text)).toEqual([code]);
  expect(codeBlocks("````md\n```js\nx\n```\n````\n\n```inline``` text")).toEqual(["```js\nx\n```"]);
});

test("keeping literals changes only backslashes and stars, and nothing in code", () => {
  const { text } = seeded(7);
  for (let round = 0; round < 2000; round++) {
    const prose = text(PIECES, 30).replaceAll("```", "");
    const code = `\n~~~\n${text(PIECES, 30)}\n~~~`;
    const kept = keepLiterals(prose + code);
    expect(kept.replace(/[\\*]/g, "")).toBe((prose + code).replace(/[\\*]/g, ""));
    expect(kept).toEndWith(code);
  }
  for (const same of [
    "`__init__` and `2*3`",
    "    x = 2*3*4",
    "see https://example.com/__a__/2*3",
    "**a**/**b**, *c*",
    "f(**kwargs) and g(**opts)",
    "1\\. a \\*b\\*",
    "**a** b: **c**d",
  ])
    expect(keepLiterals(same)).toBe(same);
});
