import { join, resolve } from "node:path";
import { statOf } from "../../platform/files";
import { isInside, realPath } from "../../platform/paths";

const ANY = /^/;
const NOT_INSTALLING = /^(?!(.* )?(install|uninstall|deploy|publish\w*|release|clean|distclean)( |$))/;
const SCRIPTS = /^((-s|--silent) )?(test|t|run|run-script|build|lint|typecheck|check|format)( |$)/;

/** Programs that build, test or lint, and the arguments with which they do. */
const WORK = new Map<string, RegExp>([
  ...["npm", "pnpm", "yarn"].map((name) => [name, SCRIPTS] as const),
  ["bun", /^(test|run|build|check|lint|fmt)( |$)/],
  ["deno", /^(test|check|lint|fmt|task)( |$)/],
  ["node", /^--(test|check)( |$)/],
  ["go", /^(build|test|vet|fmt|list|doc|run \.\S*)( |$)/],
  ["cargo", /^(build|b|check|c|test|t|nextest|clippy|fmt|run|bench|doc|tree|metadata)( |$)/],
  ["dotnet", /^(build|test|format|run)( |$)/],
  ["swift", /^(build|test|run)( |$)/],
  ["zig", /^(build|test|fmt)( |$)/],
  ["mix", /^(test|compile|format|credo)( |$)/],
  ["cmake", /^(?!(.* )?(-E|-P|--install)( |$))/],
  ...["python", "python3"].map(
    (name) =>
      [
        name,
        /^(-[Bu] )*-m (pytest|unittest|doctest|mypy|ruff|flake8|pylint|black|compileall|py_compile)( |$)/,
      ] as const,
  ),
  ...["make", "just", "ninja", "rake", "mvn", "gradle", "sbt"].map((name) => [name, NOT_INSTALLING] as const),
  ..."tsc eslint prettier biome oxlint jest vitest mocha pytest mypy pyright ruff flake8 pylint black isort gofmt golangci-lint staticcheck rustc rustfmt gcc g++ cc c++ clang clang++ ctest javac rspec rubocop phpunit shellcheck"
    .split(" ")
    .map((name) => [name, ANY] as const),
]);

const INTERPRETER = /^(node|bun|tsx|python3?|ruby|perl|php|sh|bash)$/;
const RUNNER = /^((uv|poetry|pipenv) run|(bundle|pnpm) exec)$/;

/** Whether a command builds, tests or lints, or runs one of the project's own scripts. */
export function isProjectWork(words: string[], root: string, cwd: string): boolean {
  const [program = "", ...args] = words;
  const isOwnFile = (path = "") => {
    const file = resolve(cwd, path);
    return !path.startsWith("-") && statOf(file)?.isFile() === true && isInside(root, realPath(file));
  };
  if (program === "timeout" && /^[\d.]+[smh]?$/.test(args[0] ?? "")) return isProjectWork(args.slice(1), root, cwd);
  if (RUNNER.test(`${program} ${args[0]}`)) return isProjectWork(args.slice(1), root, cwd);
  if (program === "npx" || program === "bunx") {
    // They download whatever is not installed.
    return (
      /^\w[\w.-]*$/.test(args[0] ?? "") &&
      [cwd, root].some((folder) => statOf(join(folder, "node_modules/.bin", args[0]!)))
    );
  }
  const environment = program.match(/^(\.\/)?(\.?venv\/bin|node_modules\/\.bin)\/([^/]+)$/);
  if (environment) return isProjectWork([environment[3]!, ...args], root, cwd);
  if (program.includes("/")) return isOwnFile(program);
  return WORK.get(program)?.test(args.join(" ")) || (INTERPRETER.test(program) && isOwnFile(args[0]));
}
