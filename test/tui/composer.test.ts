import { expect, test } from "bun:test";
import { completionAt } from "../../src/client/completion";
import { until } from "../support/world";
import { ctrl, KEY, lastPrompt, openScreen, pasted } from "./screen";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test.each(["/undo", "!touch made"])(
  "a long paste that starts with %s is one insertion, and is sent exactly",
  async (first) => {
    await using screen = await openScreen({ files: { "a.ts": "" } });
    const lines = [first, ...Array.from({ length: 498 }, (_, at) => `\tline ${at}\t@x`), "see @a"];
    const whole = pasted(lines.join("\r"));
    const requests = screen.world.model.play([{ text: "Heard" }]);
    screen.type(whole.slice(0, 3), whole.slice(3, -3), whole.slice(-3));
    expect(await screen.see("[Paste 1: 500 lines]")).not.toContain("a.ts");
    expect(screen.tui.session.id).toBeUndefined();
    await screen.say("", "Heard");
    expect(lastPrompt(requests)).toBe(lines.join("\n"));
    expect(screen.world.exists("made")).toBe(false);
  },
);

test("a folded paste is stepped over and deleted whole, and unfolds to be edited", async () => {
  await using screen = await openScreen();
  const long = Array.from({ length: 30 }, (_, at) => `line ${at}`).join("\n");
  screen.type("a", pasted(long), KEY.left, "b", "\x1b[C", pasted(long), KEY.backspace, "c");
  expect(screen.draft()).toBe("ab[Paste 1: 30 lines]c");
  screen.renderer.currentFocusedEditor.cursorOffset = 5;
  screen.type("d", ctrl("o"));
  expect(screen.draft()).toBe(`ab${long}dc`);
});

test("a folded paste of one line is never run, since nobody saw how it starts", async () => {
  await using screen = await openScreen();
  const text = `!touch made ${"x".repeat(2000)}`;
  const requests = screen.world.model.play([{ text: "Heard" }]);
  await screen.say(pasted(text), "Heard");
  expect([lastPrompt(requests), screen.world.exists("made")]).toEqual([text, false]);
});

test("an edit never leaves a piece of a paste's token to be sent in its place", async () => {
  await using screen = await openScreen({ settings: "[TUI]\nVim = true" });
  const long = "line\n".repeat(20);
  for (const [keys, expected] of [
    ["\x17", "a "],
    [" z⎋0wdw", "a  z"],
    [" z⎋0wllx", "a  z"],
    [" z⎋0wllxu", `a ${long} z`],
    [" z⎋0wllrx", `a ${long} z`],
    [" z⎋0gU$", `a ${long} z`],
    [`${pasted(`2${long}`)}${KEY.left}${KEY.backspace}`, `a 2${long}`],
  ]) {
    screen.type("a ", pasted(long), ...keys.replaceAll("⎋", KEY.esc).split(/(\x1b\[27u)/));
    await screen.frame();
    expect([keys, screen.tui.draft.text()]).toEqual([keys, expected]);
    screen.type(ctrl("c"));
  }
});

test("a paste that looks like a command stays text however it comes back to the draft", async () => {
  await using screen = await openScreen();
  const text = "!touch made\necho more";
  const back = () => until("the draft", () => screen.draft()?.includes("touch made"));
  screen.world.model.play([
    { text: "One" },
    { text: "Two" },
    { text: "Three", hang: true, events: 2 },
    { text: "Four" },
  ]);
  screen.type(pasted(text), ctrl("c"), KEY.up);
  await back();
  await screen.say("", "One");
  screen.type(KEY.esc, KEY.esc);
  await screen.see("❯ !touch made");
  screen.type(KEY.enter);
  await screen.see("Take them back");
  screen.type(KEY.enter);
  await back();
  await screen.say("", "Two");
  screen.type("wait\r");
  await screen.see("Three");
  screen.type(pasted(text), KEY.enter);
  await screen.see("Next step");
  screen.type(KEY.esc);
  await back();
  await screen.say("", "Four");
  expect(screen.world.exists("made")).toBe(false);
  expect(await screen.client.call("prompt.history", {})).not.toContain(text);
});

test("Ctrl+B makes a job of the user's own command, whose end asks no model", async () => {
  await using screen = await openScreen();
  const requests = screen.world.model.play([]);
  screen.type("!echo up; until [ -e go ]; do sleep 0.02; done\r");
  await screen.see(/│ up[^]*Ctrl\+B/);
  screen.type(ctrl("b"));
  await screen.see(/background; it runs on[^]*1 job/);
  await screen.gone("Esc interrupts");
  screen.world.write({ go: "" });
  await screen.see("exited with code 0");
  await screen.gone("1 job");
  expect([screen.tui.session.busy, requests]).toEqual([false, []]);
  screen.type("ac", ctrl("b"), "b");
  expect(screen.draft()).toBe("abc");
});

test("every way to ask for a new line gives one", async () => {
  await using screen = await openScreen();
  screen.type("a", "\x1b[13;2u", "b", "\x1b[27;2;13~", "c", "\n", "d\\\r", "e", "\x1b\r", "f");
  expect(screen.draft()).toBe("a\nb\nc\nd\ne\nf");
});

test("shortcuts work with lock keys and in other layouts, and fire once", async () => {
  await using screen = await openScreen();
  for (const press of ["\x1b[112;69u", "\x1b[112;133u", "\x1b[1079::112;5u"]) {
    screen.type(press, "\x1b[112;5:3u");
    await screen.see("Commands");
    screen.type(KEY.esc, "\x1b[27;1:3u");
    await screen.gone("Commands");
  }
  screen.type("ab", "\x1b", "[D", "c");
  expect(screen.draft()).toBe("acb");
});

test("the caret moves and deletes by grapheme, and the terminal's cursor sits on it", async () => {
  await using screen = await openScreen({ size: [21, 24] });
  screen.type("日本語👨‍👩‍👧e\u0301", KEY.left, KEY.backspace);
  expect(screen.draft()).toBe("日本語e\u0301");
  await screen.frame();
  expect(screen.renderer.getCursorState()).toMatchObject({ x: 11, visible: true });
  screen.type("一二三四五六七八九");
  const lines = (await screen.see("九")).trimEnd().split("\n");
  expect(Math.max(...lines.map((line) => Bun.stringWidth(line)))).toBe(21);
});

test("completes files and commands, and attaches what is named", async () => {
  await using screen = await openScreen({ files: { "src/my notes.md": "the secret word" } });
  const requests = screen.world.model.play([{ text: "Heard" }]);
  screen.type("read @mynot");
  await screen.see("❯ src/my notes.md");
  screen.type(KEY.tab);
  expect(screen.draft()).toBe('read @"src/my notes.md" ');
  await screen.say("", "Heard");
  expect(lastPrompt(requests)).toContain("the secret word");
  screen.type("/cavem");
  await screen.see("❯ /caveman");
  screen.type(KEY.tab, "ul");
  await screen.see("❯ ultra");
  screen.type(KEY.enter);
  await screen.see("ask · caveman");
});

test("finds the word to complete", () => {
  const at = (text: string) => completionAt(text.replace("|", ""), text.indexOf("|"));
  expect(at("see @sr|c now")).toEqual({ kind: "file", query: "sr", start: 4, end: 8 });
  expect(at("/plan o|")).toMatchObject({ kind: "argument", command: "plan", query: "o" });
  for (const text of ["me@host|", "/usr/bin|", "a /b|", "@done |"]) expect(at(text)).toBeUndefined();
});

test("a message that is refused stays in the draft", async () => {
  await using screen = await openScreen();
  screen.type("/nonsense now\r");
  await until("the draft", () => screen.draft() === "/nonsense now");
  await screen.see(/no command/i);
});

test("runs a shell command without the model", async () => {
  await using screen = await openScreen();
  await screen.say("!echo $((6*7))", "42");
});

test("the history holds earlier runs, and gives the draft back", async () => {
  await using screen = await openScreen({
    before: async (world) => void (await world.turn([{ text: "Ok" }], { prompt: "older" })),
  });
  screen.type("draft", KEY.up);
  await until("the older message", () => screen.draft() === "older");
  screen.type(KEY.down);
  await until("the draft", () => screen.draft() === "draft");
});

test("a dropped image is attached and sent", async () => {
  await using screen = await openScreen({ files: { "a shot.png": Uint8Array.fromBase64(PIXEL) } });
  const requests = screen.world.model.play([{ text: "A dot" }]);
  screen.type(pasted(screen.world.path("a shot.png").replaceAll(" ", "\\ ")));
  await screen.see("[image 1]");
  await screen.say("what is it", "A dot");
  expect(requests.find((request) => request.step === 0).body).toContain("data:image/png;base64");
});

test("several dropped images are attached, a file that is no image is refused, and Up brings a cleared draft's back", async () => {
  const pixel = Uint8Array.fromBase64(PIXEL);
  await using screen = await openScreen({ files: { "a b.png": pixel, "c.png": pixel, "fake.png": "text" } });
  const path = (name) => screen.world.path(name);
  screen.type(pasted(path("fake.png")));
  expect(await screen.see("cannot be read")).not.toContain("[image");
  screen.type(pasted(`'${path("a b.png")}' ${path("c.png")} `));
  await screen.see("[image 1] [image 2]");
  screen.type("compare", ctrl("c"));
  await screen.gone("[image");
  screen.type(KEY.up);
  await screen.see(/\[image 2\][^]*compare/);
});

test("a session that starts with only an image can be continued", async () => {
  await using screen = await openScreen({ files: { "a.png": Uint8Array.fromBase64(PIXEL) } });
  screen.world.model.play([{ text: "A dot" }]);
  screen.type(pasted(screen.world.path("a.png")));
  await screen.see("[image 1]");
  await screen.say("", "A dot");
  expect((await screen.world.run(["sessions", "export"])).stdout).toContain("A dot");
});

test("Ctrl+C clears the draft, and only a second on an empty one leaves", async () => {
  await using screen = await openScreen();
  screen.type("text", ctrl("c"), ctrl("c"));
  expect([screen.draft(), screen.state.left]).toEqual(["", false]);
  screen.type(ctrl("c"));
  expect(screen.state.left).toBe(true);
});

test("Vim keys edit as Vim does", async () => {
  await using screen = await openScreen({ settings: "[TUI]\nVim = true\nTheme = 'catppuccin'" });
  for (const [start, keys, expected] of [
    ["one two three", "0dw", "two three"],
    ["one two three", "02dw", "three"],
    ["one two three", "0cwsix⎋w.", "six six three"],
    ["one two three", "bD", "one two "],
    ["one two three", "0ftx;x", "one wo hree"],
    ["one two three", "0wvey$p", "one two threetwo"],
    ['say("a b", c)', '0ci"x⎋', 'say("x", c)'],
    ["f(a, (b), c)", "Fcdi(", "f()"],
    ["a\nb\nc", "ggddp", "b\na\nc"],
    ["a\nb\nc", "kVjd", "a"],
    ["a\nb", "ggJAc⎋Od⎋", "d\na bc"],
    ["one two", "0dwu", "one two"],
    ["one two", "0cwthree⎋A four⎋u", "three two"],
    ["one two", "0cwthree⎋A four⎋2ux", "ne two"],
    ["one two", "0cwthree⎋A four⎋9u\x12\x12", "three two"],
    ["a\n  b\nc\nd", "gg3J", "a b c\nd"],
    ["a", "3ix⎋2ob⎋", "xxxa\nb\nb"],
    ["a\nb\n\nc\n\nd", "ggdap", "c\n\nd"],
    ["a\n\nb\nc", "dap", "a"],
    ["a\nb\n\nc", "ggvipd", "\nc"],
    ["x f(a, (b)) y", "0wd%", "x  y"],
    ["one two three", "bdge", "one twhree"],
    ["a\nb\nc", "gg2>>j<<", "  a\nb\nc"],
    ["one two three", "0gUwwveUwg~~", "one two THREE"],
    ["a b c d e", "0dw2.", "d e"],
    ["abcdef", "0x3.", "ef"],
    ["one two", "0iX\x1bdw", "two"],
    ["one two", "0xuA!⎋\x12", "one two!"],
    ["a👨‍👩‍👧b", "hx0~rc", "Ac"],
  ]) {
    screen.type(pasted(start), KEY.esc, ...keys.replaceAll("⎋", KEY.esc).split(/(\x1b\[27u)/));
    expect(`${keys}: ${screen.draft()}`).toBe(`${keys}: ${expected}`);
    screen.type(ctrl("c"));
  }
});

test("a shell command's output shows while it runs, and once when it has ended", async () => {
  await using screen = await openScreen({
    files: { "wait.sh": "echo early; until [ -e go ]; do sleep 0.02; done; echo late" },
  });
  screen.type("!sh wait.sh\r");
  await screen.see(/early[^]*Running/);
  screen.world.write({ go: "" });
  await screen.see("late");
  expect((await screen.gone("Esc interrupts")).match(/early/g)).toHaveLength(1);
});

test("a command that fails returns to the draft only if there is something to correct", async () => {
  await using screen = await openScreen();
  screen.type("/");
  await screen.see("/sessions");
  screen.type("caveman loud\r");
  await screen.see("has no level");
  expect(screen.draft()).toBe("/caveman loud");
  screen.type(ctrl("c"), "/learning-finish\r");
  await screen.see("is not on");
  expect(screen.draft()).toBe("");
});

test("a key whose first byte comes long before the rest is no Esc", async () => {
  await using screen = await openScreen();
  const parsed = Promise.withResolvers<void>();
  screen.renderer.prependInputHandler((sequence) => (sequence === "\x1b" && parsed.resolve(), false));
  screen.type("ac", "\x1b");
  await parsed.promise;
  screen.type("[D", "b");
  expect(screen.draft()).toBe("abc");
  screen.type(ctrl("p"));
  await screen.see("Type to search");
  screen.type("\x1b");
  await screen.gone("Type to search");
});
