// How soon a sub-agent reaches its first model request on each route, and what eight of them cost in memory. Linux only.
import { readFileSync } from "node:fs";
import { block, gate, spawns, Team } from "../../delegation/support";
import { median } from "../harness/statistics";

const ROUNDS = 15;
const PARALLEL = 8;

const megabytes = (team: Team, field: string): number =>
  team
    .processes()
    .map((pid) =>
      Number(new RegExp(`^${field}: +(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))![1]),
    )
    .reduce((sum, kilobytes) => sum + kilobytes / 1024, 0);

async function measure(route: string, settings: string, isRunning = false) {
  await using team = new Team(`${settings}\n[Mesnada.Orchestrator]\nMaxParallel = ${PARALLEL}`);
  const { begin, task, client } = await team.instance();
  const first = isRunning ? [spawns({ prompt: "[first]", background: false })] : [];
  team.script({ alone: [...first, { text: "Hello" }] });
  await client.call("session.wait", { session: await begin("[alone]") });
  const before = { Rss: megabytes(team, "Rss"), Pss: megabytes(team, "Pss") };

  const names = Array.from({ length: PARALLEL }, (_, at) => `many${at}`);
  const held = gate(block("Done"));
  team.script({ boss: [spawns(...names.map((name) => `[${name}]`)), { text: "Done" }] });
  for (const name of names) team.script({ [name]: [{ calls: [["glob", { pattern: "*" }]] }, held] });
  await begin("[boss]");
  await Promise.all(names.map((name) => team.asked(name, 2)));
  const added = (field: "Rss" | "Pss") => (megabytes(team, field) - before[field]).toFixed(1);
  const memory = { [`${PARALLEL} at once, added RSS MB`]: added("Rss"), "added PSS MB": added("Pss") };
  held.open();
  await Promise.all(names.map((name) => task(name)));

  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    let spawnedAt = 0;
    team.script({
      [`p${round}`]: [
        () => ((spawnedAt = performance.now()), spawns({ prompt: `[c${round}]`, background: false })),
        { text: "Done" },
      ],
      [`c${round}`]: [() => (times.push(performance.now() - spawnedAt), block("Done"))],
    });
    await client.call("session.wait", { session: await begin(`[p${round}]`) });
  }
  return { route, "call to first request, ms": median(times).toFixed(1), ...memory };
}

const WARM = "ReuseWarmInstances = true";
console.table([
  await measure("cold", ""),
  await measure("warm, started for them", WARM),
  await measure("warm, running", WARM, true),
]);
console.log("RSS counts the binary's pages once for each process; PSS counts them once in all.");
