import { expect, test } from "bun:test";
import { until } from "../support/world";
import { block, call, HANG, type Seen, spawns, Team, timesIn } from "./support";

const DONE = { text: "Done" };
const again =
  (input: object = {}) =>
  ({ ids }: Seen) =>
    spawns({ prompt: "Once more", task_id: ids[0], ...input });

test.each([
  ["its parent's project", () => ({})],
  ["another project", (team: Team) => ({ work_dir: team.folder("other") })],
])("a task in %s runs again with its history, and each run is reported once", async (_, place) => {
  await using team = new Team();
  const { begin, task, tasks, client } = await team.instance();
  const first = spawns({ prompt: "[a]", tags: ["x"], ...place(team) });
  team.script({
    boss: [first, (seen) => task("a").then(() => again()(seen)), call("await"), DONE],
    a: [block("No luck", "failed"), block("Fixed")],
  });
  const session = await begin("[boss]");
  await until("the second result", () => team.seen.boss?.at(-1)!.all.includes("summary: Fixed"));
  await client.call("session.wait", { session });
  const { all } = team.seen.boss!.at(-1)!;
  expect([timesIn(all, "No luck"), timesIn(all, "Fixed")]).toEqual([1, 1]);
  expect(team.seen.a![1]!.all).toMatch(/No luck[^]*Once more/);
  expect(await tasks()).toMatchObject([{ tags: ["x"], reruns: 1, conclusion: { status: "success" } }]);
});

test("a second run that dies with its process is not taken for the first one's success", async () => {
  await using team = new Team();
  const first = await team.instance();
  team.script({
    slow: [HANG],
    boss: [
      spawns("[a]", "[slow]"),
      async () =>
        spawns({
          prompt: "More",
          task_id: (await first.task("a")).id,
          dependencies: [(await first.task("slow", () => true)).id],
        }),
      DONE,
    ],
  });
  await first.client.call("session.wait", { session: await first.begin("[boss]") });
  first.child.kill("SIGKILL");
  await first.child.exited;
  expect(await (await team.instance()).tasks()).toContainEqual(
    expect.objectContaining({ reruns: 1, status: "failed" }),
  );
});

test("what cannot be honoured is refused, and starts nothing", async () => {
  await using team = new Team();
  const { begin, tasks } = await team.instance();
  const refused = [again(), again({ engine: "codex" }), again({ worktree: true }), again({ task_id: "nope" })];
  team.script({ boss: [spawns("[a]"), ...refused, spawns({ prompt: "[b]", force: true }), DONE], a: [HANG] });
  await begin("[boss]");
  await team.asked("boss", 7);
  expect(team.seen.boss!.slice(2).map(({ last }) => last)).toEqual(
    [/Wait for it, or cancel it/, /stays on pando/, /worktree cannot/, /no task "nope"/, /force.*Nothing was run/].map(
      (text) => expect.stringMatching(text),
    ),
  );
  expect(await tasks()).toHaveLength(1);
});

test("a task may be given the end of its dependencies' output", async () => {
  await using team = new Team();
  const { begin } = await team.instance();
  team.script({
    boss: [spawns("[a]"), ({ ids }) => spawns({ prompt: "[b]", dependencies: ids, dependency_log_lines: 5 }), DONE],
    a: [{ text: `Early line\nLate line\n${block("A").text}` }],
  });
  await begin("[boss]");
  expect((await team.asked("b")).all).toMatch(/output:\nLate line/);
});

test.each([
  ["local.small", "small"],
  ["sonnet", "mock"],
])("with the default model %s a task that names none runs on %s", async (model, used) => {
  await using team = new Team(`[Mesnada.Orchestrator]\nDefaultModel = "${model}"`);
  const { begin } = await team.instance();
  team.script({ boss: [spawns("[a]", { prompt: "[b]", model: "local.own" }), DONE] });
  await begin("[boss]");
  expect([(await team.asked("a")).body.model, (await team.asked("b")).body.model]).toEqual([used, "own"]);
});
