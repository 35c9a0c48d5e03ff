// A longer run: PANDO_FUZZ_ROUNDS=20000 PANDO_FUZZ_SEED=2 bun test test/fuzz.test.ts
import { afterAll, expect, spyOn, test } from "bun:test";
import { judgeShell } from "../src/permissions/shell/judge";
import { PandoError } from "../src/protocol/errors";
import { parsers } from "./support/parsers";
import { seeded } from "./support/random";
import { World } from "./support/world";

const ROUNDS = Number(process.env.PANDO_FUZZ_ROUNDS ?? 60);
const SEED = Number(process.env.PANDO_FUZZ_SEED ?? 1);

const world = new World();
// The converters run in this thread here, where their libraries' complaints are not silenced.
const silenced = spyOn(console, "error").mockImplementation(() => {});
afterAll(() => silenced.mockRestore());
afterAll(() => world[Symbol.asyncDispose]());
const all = await parsers(world);

/** What went wrong, unless it read the text or refused it properly. */
const faultOf = (name: string, text: string) =>
  Promise.try(all[name]!.read, text).then(
    () => undefined,
    (error) => (error instanceof PandoError ? undefined : error),
  );

test.each(Object.keys(all))(
  "%s: damaged input is read or refused",
  async (name) => {
    const { samples, pieces, read } = all[name]!;
    const random = seeded(SEED);
    for (const sample of samples) await read(sample);
    for (let round = 0; round < ROUNDS; round++) {
      let text = random.pick(samples);
      for (let edits = random.below(3); edits >= 0; edits--) {
        const at = random.below(text.length);
        const added = random.text(pieces, 2).repeat(random.pick([1, 1, 1, 40]));
        text = text.slice(0, at) + added + text.slice(at + random.pick([0, 0, 1, 4, 20]));
      }
      expect(await faultOf(name, text), JSON.stringify(text)).toBeUndefined();
    }
  },
  60_000 + ROUNDS * 100,
);

// Each is so large that it would overflow the stack, or not end within minutes, if cost grew faster than the input.
const GAP = " ".repeat(1_000_000);
test.each([
  ["shell", "many changes of directory", `${"cd a&&".repeat(3000)}ls`],
  ["shell", "a very deep path", `cat ${"a/".repeat(30_000)}`],
  ["json", "deep nesting", '{"a":'.repeat(50_000)],
  ["front matter", "a long gap", `---\nname: a${GAP}b\n---\n`],
  ["model text", "a long gap", `\`\`\`${GAP}a{`],
  ["command output", "a long gap", `git log\n a${GAP.slice(0, 150_000)}b\n`],
  ["csv", "many backslashes", `a,b\n|${"\\".repeat(1_000_000)},c\n`],
  ["xlsx", "a cell far below the last row", all.xlsx!.samples[0]!.replace('r="A1"', 'r="A999999999"')],
  ["xlsx", "a cell far beyond the last column", all.xlsx!.samples[0]!.replace('r="A1"', 'r="ZZZZZZ1"')],
  [
    "xlsx",
    "a link over the whole sheet",
    all.xlsx!.samples[0]!.replace(
      "</sheetData>",
      '$&<hyperlinks><hyperlink ref="A1:XFD1048576" location="a"/></hyperlinks>',
    ),
  ],
  ["html", "a long gap", `<html><pre>a${GAP}b`],
  ["html", "many line breaks", `<html>a${"<br>".repeat(200_000)}b`],
])("%s copes with %s", async (name, _, text) => {
  expect(await faultOf(name, text)).toBeUndefined();
});

test("a pattern that cannot be followed as the shell would needs the user's yes", async () => {
  world.write({ ".env": "", "a.pem": "", "[id]/.env": "", "{d}/a.pem": "" });
  const project = await world.engine.project(world.root);
  const judge = (command: string) => judgeShell(project, "ask", { kind: "shell", command, cwd: world.root }).decision;
  for (const word of ["src/{a,b}.{c,h}", "'my dir'/*.[ch]", "'[id]/page.tsx'"])
    expect(judge(`cat ${word}`), word).toBe("allow");
  for (const word of [`.env${"{,}".repeat(24)}`, "'[id]'/.en?", "./{d}/a.p*", "a.pe[[:alpha:]]", `./{x,".env"}`])
    expect(judge(`cat ${word}`), word).toBe("ask");
});
