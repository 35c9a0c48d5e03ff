// What the executor adds to a bare start and to a headless turn. Runs alternate, so that noise hits each alike.
import { Executor } from "../../executor/support";

const ROUNDS = 40;

await using world = new Executor();
const local = { env: { LOCAL_ENDPOINT: `${world.model.origin}/v1` } };
const model = ["--model", "local.mock"];
const cases: Record<string, string[]> = {
  "--version": ["--version"],
  "status --json": ["status", "--json"],
  "-p": ["-p", "Say hello", ...model],
  "run --model": ["run", "--task", "Say hello", ...model, "--json"],
  "-p, default model": ["-p", "Say hello"],
  "run, auto": ["run", "--task", "Say hello", "--json"],
};
const baselines = { "status --json": "--version", "run --model": "-p", "run, auto": "-p, default model" };

async function time(args: string[]): Promise<number> {
  world.model.play([{ text: "Hello" }]);
  const start = performance.now();
  const { code, stderr, stdout } = await world.run(args, args.includes("--model") ? local : {});
  const elapsed = performance.now() - start;
  if (code) throw new Error(`${args.join(" ")}: ${stdout}${stderr}`);
  await world.allGone();
  return elapsed;
}

await time(cases["run --model"]);
const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++)
  for (const [name, args] of Object.entries(cases)) samples[name].push(await time(args));

const median = (name: string) => samples[name].toSorted((a, b) => a - b)[ROUNDS / 2];
console.table(
  Object.keys(cases).map((name) => ({
    command: name,
    "wall ms": median(name).toFixed(1),
    ratio: baselines[name] ? `${(median(name) / median(baselines[name])).toFixed(2)} × ${baselines[name]}` : "",
  })),
);
