import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inPackages } from "../bench/harness/peers-dir";
import { binary, REPOSITORY } from "../support/binary";
import { executorContract } from "./contract";
import { Executor } from "./support";

if (process.platform === "linux")
  executorContract({
    runtime: "bamboo",
    world: () => new Executor(),
    askTool: "AskUserQuestion",
    writes: (file_path, content) => ({ calls: [["write", { file_path, content }]] }),
    worker: /detached-host/,
  });

// The real agents are taken only from the project's own installs, never from the user's PATH.
const installs = [join(process.env.CI_TOOLS ?? "/nowhere", "node_modules/.bin"), inPackages(".bin")];
const UNSHARE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"];
if (process.getuid?.() !== 0) UNSHARE.push("--map-root-user");
// The shell stays as process 1, to collect orphans.
const LOOPBACK_ONLY = [...UNSHARE, "sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && "$@"; exit', "sh"];
const canIsolate = Bun.which("unshare") && Bun.spawnSync([...LOOPBACK_ONLY, "true"]).success;

for (const runtime of ["claude", "codex"]) {
  const folder = installs.find((each) => existsSync(join(each, runtime)));
  const lacks = !process.env.CI && !(folder && canIsolate && Bun.which("tmux"));
  test.concurrent.skipIf(lacks)(
    `the real ${runtime} keeps the contract (needs test/bench/install-peers.sh, tmux and unshare)`,
    async () => {
      const inner = [
        process.execPath,
        "test",
        "--timeout=60000",
        "./test/executor/real-agents.ts",
        "-t",
        `^${runtime}`,
      ];
      const child = Bun.spawn([...LOOPBACK_ONLY, ...inner], {
        cwd: REPOSITORY,
        env: { PATH: `${folder}:${process.env.PATH}`, PANDO_BINARY: binary() },
        stderr: "pipe",
      });
      const report = await child.stderr.text();
      expect(await child.exited, report).toBe(0);
      expect(Number(/(\d+) pass/.exec(report)[1])).toBeGreaterThan(8);
    },
    600_000,
  );
}
