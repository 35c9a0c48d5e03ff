import { test } from "bun:test";

/** `test`, skipped with the reason where a program is missing. Under CI it runs regardless, and so fails. */
export function testWith(...programs: string[]) {
  const missing = programs.filter((program) => !Bun.which(program));
  if (!missing.length || process.env.CI) return test;
  return (name: string, body: () => unknown, _timeout?: number) =>
    test.skip(`${name} (needs ${missing.join(", ")})`, body);
}
