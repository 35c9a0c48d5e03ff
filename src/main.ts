import { version } from "../package.json";

const args = process.argv.slice(2);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-v")) {
  console.log(`pando ${version}`);
} else if (args[0] === "--detached-host") {
  const [{ awaitAssignment }, { runCli }] = await Promise.all([
    import("./ipc/spare"),
    import("./cli/run"),
    import("./engine/handlers"),
    import("./engine/engine"),
  ]);
  const assigned = await awaitAssignment();
  process.exit(assigned ? await runCli(assigned) : 0);
} else {
  if (/^(bamboo )?(run|exec|resume|continue) /.test(`${args[0]} ${args[1]} `))
    (await import("./ipc/spare")).startSpare();
  const { runCli } = await import("./cli/run");
  process.exit(await runCli(args));
}
