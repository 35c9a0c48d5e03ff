import { abortable } from "../../platform/async";
import { PandoError } from "../../protocol/errors";
import { type Command, defineCommand } from "../command";
import { print } from "../output";

const flags = { account: { value: "ID", description: "The account, if you have several" } } as const;

export const modelsCommands: Command[] = [
  defineCommand({
    name: "secret",
    args: "[value]",
    summary: "Encrypt a value for a settings file, or decrypt an age1: value",
    details: "Without an argument it reads the value from stdin, which keeps it out of your shell's history.",
    async run({ args: [given], engine, cwd, signal }) {
      const value = given ?? (await abortable(Bun.stdin.text(), signal)).replace(/\r?\n$/, "");
      if (!value.trim()) throw new PandoError("usage", "There is no value. Give it as an argument, or on stdin.");
      const { secrets } = await (await engine()).project(cwd);
      const { isEncrypted } = await import("../../config/secrets");
      print((await (isEncrypted(value.trim()) ? secrets.reveal(value.trim()) : secrets.encrypt(value)))!);
    },
  }),
  defineCommand({
    name: "auth copilot login",
    summary: "Log in to GitHub Copilot with a code for your browser",
    flags,
    async run({ flags, connect, signal }) {
      const client = await connect();
      const { url, code } = await client.call("provider.login", flags);
      print(`Open ${url} and enter the code ${code}`);
      const { id, problem } = await abortable(client.call("provider.awaitLogin", flags), signal);
      if (problem) throw new PandoError("auth", problem);
      print(`Logged in. "pando models --account ${id}" lists its models.`);
    },
  }),
  defineCommand({
    name: "auth copilot logout",
    summary: "Forget the GitHub Copilot login",
    flags,
    async run({ flags, connect }) {
      const { removed } = await (await connect()).call("provider.logout", flags);
      print(removed ? "Logged out." : "There was no login.");
    },
  }),
  defineCommand({
    name: "auth copilot status",
    summary: "Say whether GitHub Copilot can be used",
    flags,
    async run({ flags: { account = "copilot" }, connect }) {
      const [provider] = await (await connect()).call("provider.list", { account, check: true });
      print(provider!.problem ?? "GitHub Copilot is ready.");
      return provider!.usable ? 0 : 1;
    },
  }),
];
