// `@` completion in a large repository, and undo in a long session. Run: bun test/bench/features/commands.ts
import { table } from "../../../src/cli/output";
import { seeded } from "../../support/random";
import { World } from "../../support/world";

const WORDS = "user list api core test util view model store route auth cache index client server parse".split(" ");
const rows = [["", "wall ms", "CPU ms", "longest stall ms"]];

async function measure(name: string, work: () => Promise<unknown>) {
  let [last, stall] = [performance.now(), 0];
  const tick = () => ([stall, last] = [Math.max(stall, performance.now() - last), performance.now()]);
  const timer = setInterval(tick, 1);
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  tick();
  clearInterval(timer);
  const { user, system } = process.cpuUsage(cpu);
  rows.push([name, ...[performance.now() - start, (user + system) / 1000, stall].map((ms) => ms.toFixed(1))]);
}

await using world = new World();
const { pick } = seeded(1);
for (let folder = 0; folder < 2000; folder++) {
  const path = `packages/${pick(WORDS)}-${folder % 50}/src/${pick(WORDS)}/${pick(WORDS)}`;
  for (let file = 0; file < 50; file++)
    world.write({ [`${path}/${pick(WORDS)}-${pick(WORDS)}${folder * 50 + file}.ts`]: "" });
}
const client = await world.client();
const find = (query: string) => client.call("files.find", { query });
await measure("find in 100,000 files, first use", () => find(""));
for (const query of ["s", "user", "authcache", "parse-view4711", "zzz"])
  await measure(`find "${query}"`, () => find(query));

const { session } = await world.turn([{ calls: [["write", { file_path: "a", content: "x" }]] }, { text: "Done" }]);
const log = (await world.engine.project(world.root)).session(session);
const parts = [{ type: "text" as const, text: "word ".repeat(200) }];
for (let turn = 0; turn < 2500; turn++)
  log.append({ type: "user", from: "user", parts }, { type: "assistant", model: "local.mock", parts, stop: "end" });
await measure("undo in 5,000 messages", () => client.call("session.rewind", { session, to: "undo" }));
await measure("changed files of that session", () => client.call("session.changes", { session }));
await measure("prompt history", () => client.call("prompt.history", {}));
await measure("usage summary", () => client.call("usage.summary", {}));
console.log(table(rows));
