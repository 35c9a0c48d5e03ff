import { PandoError } from "../protocol/errors";

/** Quoted and block values are YAML's. Others are taken as typed: people write `hint: [a] [b]` and `about: Fix: all`. */
function valueOf(written: string): string | undefined {
  const text = written.trim();
  if (!/^(["'][^]*["']$|[|>][+-]?\s*\n)/.test(text)) return text.replace(/\s*\n\s*/g, " ");
  try {
    return String((Bun.YAML.parse(`value: ${text}`) as { value: unknown }).value).trim();
  } catch {
    return undefined;
  }
}

/**
 * Parts the `key: value` lines between `---` lines from the rest of a command, skill or persona file. Keys come in lower
 * case and the body with LF line ends. If the front matter is broken, the error's message starts with `line N:`.
 */
export function splitFrontMatter(text: string): { fields: Record<string, string>; body: string } {
  const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
  if (lines[0]!.trimEnd() !== "---") return { fields: {}, body: lines.join("\n") };
  const broken = (at: number, problem: string) => new PandoError("config", `line ${at + 1}: ${problem}`);
  const end = lines.findIndex((line, at) => at > 0 && line.trimEnd() === "---");
  if (end < 0) throw broken(0, "the front matter has no closing ---");
  const entries: { at: number; key: string; written: string }[] = [];
  for (let at = 1; at < end; at++) {
    const line = lines[at]!;
    const [, key, written] = /^(\w[\w.-]*) *:(.*)$/s.exec(line) ?? [];
    if (key) entries.push({ at, key: key.toLowerCase(), written: written! });
    else if (entries.length && /^(\s|- |$)/.test(line)) entries.at(-1)!.written += `\n${line}`;
    else if (!/^\s*(#|$)/.test(line)) throw broken(at, "expected key: value in the front matter");
  }
  const fields = entries.map(({ at, key, written }): [string, string] => {
    const value = valueOf(written);
    if (value === undefined) throw broken(at, `the value of ${key} is not valid YAML`);
    return [key, value];
  });
  return { fields: Object.fromEntries(fields), body: lines.slice(end + 1).join("\n") };
}
