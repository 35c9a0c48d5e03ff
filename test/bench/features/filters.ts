// The cost of the output filters: bun test/bench/features/filters.ts
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { table } from "../../../src/cli/output";
import { filterLibrary, OutputFilter } from "../../../src/filter/output-filter";
import { World } from "../../support/world";
import { median } from "../harness/statistics";

const WORDS = ["parses", "an error", "rounds", "the total", "keeps", "empty input", "sorts"];
const name = (n: number) => `${WORDS[n % 7]} ${WORDS[(n * 3) % 5]} ${n}`;
const goEvent = (n: number, output: string) =>
  JSON.stringify({ Time: "2025-01-01T00:00:00Z", Action: "output", Package: "shop", Test: `Test${n}`, Output: output });

const OUTPUTS: [command: string, line: (n: number) => string][] = [
  ["pytest -v", (n) => `tests/test_${n % 40}.py::test_${name(n).replaceAll(" ", "_")} PASSED [ 50%]`],
  ["npx jest", (n) => `    \x1b[32m✓\x1b[39m ${name(n)} (2 ms)`],
  [
    "go test -json ./...",
    (n) => goEvent(n >> 1, n % 2 ? `--- PASS: Test${n >> 1} (0.00s)\n` : `=== RUN   Test${n >> 1}\n`),
  ],
  ["./unknown-tool", (n) => `[${n}/900000] Converting assets/group${n % 30}/item${n}.json (${n % 900} bytes)`],
  ["npx tsc", (n) => `src/file${n % 900}.ts(${n},5): error TS2304: Cannot find name 'rate${n}'.`],
  ["find .", (n) => `./packages/p${n >> 8}/src/${WORDS[n % 7]}-${n.toString(36)}.ts`],
  ["cat big.log", (n) => `2025-01-01 10:00:00 INFO request ${n} served to ${name(n)}`],
];
const lines = (line: (n: number) => string, from: number, count: number) =>
  Array.from({ length: count }, (_, at) => `${line(from + at)}\n`).join("");

await using world = new World();
const project = await world.engine.project(world.root);

async function large(command: string, line: (n: number) => string, megabytes: number) {
  const child = world.spawn(["filter", "apply", "--command", command, "--exit-code", "1"], { stdin: "pipe" });
  const stdin = child.stdin as Bun.FileSink;
  for (let [size, n] = [0, 0]; size < megabytes * 1e6; n += 5000) {
    const text = lines(line, n, 5000);
    size += text.length;
    await stdin.write(text);
    await stdin.flush();
  }
  // The peak in a child's resource usage starts from its parent's.
  const peakKb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))![1]);
  await stdin.write("fatal: the needle\n");
  await stdin.end();
  if (!(await child.stdout.text()).includes("the needle")) throw new Error(`${command} lost its error`);
  await child.exited;
  return [(Number(child.resourceUsage()!.cpuTime.total) / 1e6).toFixed(2), (peakKb / 1024).toFixed(0)];
}

/** The median over 100 outputs of 100 lines each, saving the raw copy included. */
async function typical(command: string, line: (n: number) => string) {
  const times: number[] = [];
  for (let run = 0; run < 100; run++) {
    const text = lines(line, run * 100, 100);
    const started = process.cpuUsage();
    const path = join(world.base, `${run}.log`);
    const library = project.use(filterLibrary);
    const filter = await OutputFilter.open({
      command,
      host: project,
      library,
      rawFile: () => ({ path, name: path }),
      warn() {},
    });
    filter.write(text);
    filter.finish(1);
    const { user, system } = process.cpuUsage(started);
    times.push((user + system) / 1000);
  }
  return median(times).toFixed(2);
}

const rows = [["output of", "100 lines, CPU ms", "100 MB, CPU s", "peak MB", "peak MB at 20 MB"]];
for (const [command, line] of OUTPUTS)
  rows.push([
    command,
    await typical(command, line),
    ...(await large(command, line, 100)),
    (await large(command, line, 20))[1]!,
  ]);
console.log(table(rows));
