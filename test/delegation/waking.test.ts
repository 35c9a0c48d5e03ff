import { expect, test } from "bun:test";
import { until } from "../support/world";
import { block, call, gate, HANG, spawns, Team, timesIn } from "./support";

const DONE = { text: "Done" };
const FINISH = { calls: [["goal_finish", { status: "completed", summary: "Reached" }]] as [string, object][] };

test("a slow sibling puts a wake-up off only until the timeout", async () => {
  await using team = new Team('Enabled = true\nResurrectionTimeout = "200ms"');
  const { begin, client, task } = await team.instance();
  const a = gate(block("A"));
  team.script({ boss: [spawns("[a]", "[b]"), DONE], a: [a], b: [HANG] });
  await client.call("session.wait", { session: await begin("[boss]") });
  a.open();
  expect((await team.asked("boss", 3)).last).toContain("summary: A");
  expect((await task("b", () => true)).conclusion).toBeUndefined();
});

test("without live injection a result waits for the turn's end", async () => {
  await using team = new Team("Enabled = true\nInjectIntoLiveLoop = false");
  const { begin, task, metrics } = await team.instance();
  team.script({ boss: [spawns("[a]"), () => task("a").then(() => ({ shell: "true" })), DONE] });
  await begin("[boss]");
  expect((await team.asked("boss", 4)).last).toContain("a is done");
  expect(team.seen.boss![2]!.all).not.toContain("a is done");
  expect(await metrics()).toMatchObject({ live_injections: 0, resurrections: 1 });
});

test("without resurrection a result waits for the next message", async () => {
  await using team = new Team("Enabled = true\nResurrectIdleLoop = false");
  const { begin, task, client, metrics } = await team.instance();
  const a = gate(block("A"));
  team.script({ boss: [spawns("[a]"), DONE], a: [a] });
  const session = await begin("[boss]");
  await client.call("session.wait", { session });
  a.open();
  await task("a");
  await client.call("session.prompt", { session, text: "Any news?" });
  expect((await team.asked("boss", 3)).all).toMatch(/summary: A[^]*Any news/);
  expect((await metrics()).resurrections).toBe(0);
});

test.each([
  ["awaits", "MaxResurrections = 1", call("await")],
  ["would be woken for", "MaxResurrections = 1\nEnabled = true", { shell: "true" }],
])("a goal's next round waits for the tasks that it %s, past the cap on wake-ups", async (_, settings, second) => {
  await using team = new Team(settings);
  const { begin, client } = await team.instance();
  const [a, b] = [gate(block("A")), gate(block("B"))];
  const rest = (task: typeof a) => () => (task.open(), DONE);
  team.script({ boss: [spawns("[a]"), second, rest(a), spawns("[b]"), second, rest(b), FINISH, DONE], a: [a], b: [b] });
  const session = await begin("/goal [boss]");
  expect(await client.call("session.wait", { session })).toMatchObject({ status: "completed" });
  expect(team.seen.boss![3]!.all).toContain("summary: A");
  expect(team.seen.boss![6]!.all).toContain("summary: B");
});

test("a goal that waits for a task hears the user, and leaves no round behind when it is interrupted", async () => {
  await using team = new Team();
  const { begin, client, task, events } = await team.instance();
  team.script({ boss: [spawns("[a]"), call("await"), DONE], a: [HANG] });
  const session = await begin("/goal [boss]");
  const round = (n: number) =>
    until("the wait", async () => JSON.stringify(await events(session)).includes(`Goal: round ${n} `));
  await round(2);
  await client.call("session.prompt", { session, text: "Mind the tests" });
  expect((await team.asked("boss", 4)).all).toContain("Mind the tests");
  await round(3);
  await client.call("session.interrupt", { session });
  expect((await task("a")).status).toBe("cancelled");
  await client.call("session.prompt", { session, text: "Something else" });
  const { all, last } = await team.asked("boss", 5);
  expect([timesIn(all, "Goal: round"), last]).toEqual([1, expect.stringContaining("Something else")]);
});
