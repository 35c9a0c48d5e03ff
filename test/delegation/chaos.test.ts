import { expect, test } from "bun:test";
import { textOf } from "../../src/protocol/parts";
import { seeded } from "../support/random";
import { until } from "../support/world";
import { block, HANG, spawns, Team } from "./support";

const PARENTS = 10;
const EACH = 20;
/** When this many have been asked for, the process in charge of them all is killed as well. */
const CRASH_AT = 185;
const FATES = [
  ...Array(12).fill("succeeds"),
  "mute",
  "mute",
  "errs",
  "errs",
  "cancelled",
  "cancelled",
  "cancelled",
  "killed",
];

test("with random kills and cancellations, each parent gets one true result for each of 200 tasks, and no process is left", async () => {
  const settings =
    "Enabled = true\nReuseWarmInstances = true\nWarmQueueDepth = 10\n[Mesnada.Orchestrator]\nMaxParallel = 2";
  await using team = new Team(settings);
  const random = seeded(200);
  const first = await team.instance();
  const fates = new Map<string, string>();
  const killed = new Set<number>();
  const answered = new Set<string>();
  let asked = 0;

  async function strike(name: string, fate: string) {
    const { id, pid } = await first.task(name, () => true);
    if (fate === "cancelled") return void (await first.client.call("task.cancel", { task: id }));
    killed.add(pid!);
    process.kill(pid!, "SIGKILL");
  }

  const parents = Array.from({ length: PARENTS }, (_, parent) => {
    const names = Array.from({ length: EACH }, (_, at) => `t${parent}-${at}`);
    team.script({ [`p${parent}`]: [spawns(...names.map((name) => `[${name}]`)), { text: "Done" }] });
    for (const name of names) {
      const [fate, delay] = [random.pick(FATES), random.below(20)];
      fates.set(name, fate);
      const reply = async () => {
        if (team.seen[name]!.length === 1 && ++asked === CRASH_AT) first.child.kill("SIGKILL");
        await Bun.sleep(delay);
        answered.add(name);
        if (fate === "succeeds") return block(`result of ${name}`);
        if (fate === "mute") return { text: "Words" };
        if (fate === "errs") return { status: 400 };
        strike(name, fate).catch(() => {});
        return HANG;
      };
      team.script({ [name]: [reply] });
    }
    return `[p${parent}]`;
  });
  const sessions = await Promise.all(parents.map((prompt) => first.begin(prompt)));
  await first.child.exited;
  await until("the end of all that it started", () => !team.processes().length);

  const second = await team.instance();
  const tally: Record<string, number> = {};
  for (const session of sessions) {
    await second.client.call("session.prompt", { session, text: "Sum up" });
    await second.client.call("session.wait", { session });
    const results = (await second.events(session)).flatMap((event) =>
      event.type === "user" && event.from === "subagent" ? [textOf(event.parts)] : [],
    );
    const tasks = await second.tasks(session);
    expect(tasks).toHaveLength(EACH);
    for (const { id, title, status, conclusion, error = "", pid } of tasks) {
      const name = title.slice(1, -1);
      expect(results.filter((text) => text.includes(`task_id: ${id}\n`))).toEqual([
        expect.stringContaining(`status: ${conclusion!.status}\ntask_status: ${status}\n`),
      ]);
      const wasCut = error.includes("ended before it did") || (error.includes("SIGKILL") && killed.has(pid!));
      const fate = wasCut ? "cut" : fates.get(name)!;
      tally[fate] = (tally[fate] ?? 0) + 1;
      const truth = { succeeds: "completed success", mute: "completed partial", cancelled: "cancelled blocked" }[fate];
      expect(`${name} ${status} ${conclusion!.status} ${error}`).toStartWith(`${name} ${truth ?? "failed failed"}`);
      if (fate === "succeeds") expect([conclusion!.summary, answered.has(name)]).toEqual([`result of ${name}`, true]);
    }
  }
  expect(tally.succeeds).toBeGreaterThan(80);
  expect(Math.min(tally.cancelled!, tally.cut!, tally.errs!, killed.size)).toBeGreaterThan(3);
  second.child.kill();
  await second.child.exited;
  expect(team.processes()).toEqual([]);
}, 180_000);
