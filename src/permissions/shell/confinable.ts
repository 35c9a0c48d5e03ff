import { unwrap } from "./dangerous";

/** Options, with or without a value, before a subcommand. */
const OPTIONS = String.raw`(?:[-+]\S* (?:[^-\s]\S* )?){0,4}`;
const verbs = (programs: string, names: string) => `(${programs}) ${OPTIONS}(${names})`;
const anyOf = (...patterns: string[]) => new RegExp(`^(${patterns.join("|")})( |$)`);

/** What mode `limited` does not do even in the sandbox, by what the refusal calls it. */
const BEYOND: [reason: string, pattern: RegExp][] = [
  [
    "installs something",
    anyOf(
      verbs("npm|pnpm|yarn|bun|deno", "install|i|ci|add|update|upgrade|up|remove|uninstall|link|create|dlx|publish"),
      verbs("pip[\\d.]*|pipx|python[\\d.]* -m pip|uv pip|uv tool", "install|uninstall|download"),
      verbs("uv|poetry|pipenv|conda|mamba|micromamba|gem|bundle|composer", "install|add|sync|update|require"),
      verbs("go|cargo|rustup|dotnet", "install|get|add|update|fetch|publish|restore|mod download"),
      "apt|apt-get|dnf|yum|pacman|apk|brew|snap|uvx|yarn$",
    ),
  ],
  [
    "uses the network",
    anyOf("curl|wget|aria2c|ssh|scp|sftp|nc|gh", verbs("git", "clone|fetch|pull|push|ls-remote|submodule")),
  ],
  [
    "deletes recursively",
    anyOf(
      String.raw`rm (.* )?(-\w*[rR]\w*|--r\w*)`,
      "find .* -(delete|exec(dir)? rm)",
      "rimraf",
      verbs("git", "clean"),
    ),
  ],
  [
    "may discard uncommitted work",
    anyOf(
      verbs(
        "git",
        String.raw`reset (.* )?--hard|restore(?! (--staged|-S)(?!.* -(-w|\w*W)))|checkout (.* )?(--|\.|-f|--force)|stash (drop|clear)`,
      ),
    ),
  ],
  ["changes git's settings", anyOf(verbs("git", "init|worktree (add|remove)"))],
  ["needs more rights than the sandbox gives", anyOf("sudo|doas|su|docker|podman|systemctl")],
];

/** Why a command is not one to run in the sandbox unasked, if it is not. */
export function beyondSandbox(words: string[]): string | undefined {
  const lines = unwrap(words).map((each) => each.join(" "));
  return BEYOND.find(([, pattern]) => lines.some((line) => pattern.test(line)))?.[0];
}
