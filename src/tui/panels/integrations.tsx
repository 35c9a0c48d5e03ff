import { onCleanup } from "solid-js";
import { ago } from "../../client/figures";
import { oneLine, plural } from "../../client/text";
import type { JobInfo, LspStatus, McpStatus } from "../../protocol/integrations";
import { useTui } from "../context";
import { outputLines } from "../conversation/tool-call";
import type { Tone } from "../theme";
import { Dialog } from "../widgets/dialog";
import { Label } from "../widgets/label";
import { createLoad } from "../widgets/load";
import { Picker } from "../widgets/picker";
import { Scroll } from "../widgets/scroll";
import { saveSetting } from "./setting-editor";

const POLL_MS = 1000;
const TONES: Record<string, Tone> = {
  running: "success",
  connected: "success",
  failed: "error",
  needs_login: "warning",
};

/** For state that the engine does not announce: asks again while the panel is open. */
export function createPoll<T>(load: () => Promise<T>): ReturnType<typeof createLoad<T>> {
  let busy = false;
  const [value, reload] = createLoad(() => ((busy = true), load().finally(() => (busy = false))));
  const timer = setInterval(() => busy || reload(), POLL_MS);
  onCleanup(() => clearInterval(timer));
  return [value, reload];
}

export function LanguageServers() {
  const tui = useTui();
  const [servers, reload] = createPoll(() => tui.client.call("lsp.status", {}));
  const set = (key: string, value: (server: LspStatus) => boolean) => (server: LspStatus) =>
    saveSetting(tui, ["lsp", server.name, key], value(server)).then(reload);
  return (
    <Picker
      title="Language servers"
      items={servers()?.toSorted((a, b) => Number(b.installed) - Number(a.installed))}
      search={[({ name }) => name, ({ files }) => files.join(" ")]}
      row={({ name, files, installed, state, autostart }) => ({
        label: name.padEnd(26),
        detail: files.join(" "),
        aside: [
          autostart && "autostart  ",
          installed ? [`installed, ${state}`, TONES[state] ?? "text"] : "not installed",
        ],
      })}
      about={({ command, error }) => error ?? command.join(" ")}
      onPick={({ name }) => tui.client.call("lsp.restart", { name }).then(reload)}
      verb="restart"
      keys={{
        "ctrl+a": ["autostart", set("autostart", ({ autostart }) => !autostart)],
        "ctrl+d": ["disable or enable", set("disabled", ({ state }) => state !== "disabled")],
      }}
    />
  );
}

export function McpServers() {
  const tui = useTui();
  const { client } = tui;
  const [servers, reload] = createPoll(() => client.call("mcp.status", { session: tui.session.id }));
  async function connect({ name, state }: McpStatus): Promise<void> {
    if (state !== "needs_login") return client.call("mcp.reconnect", { name }).then(reload);
    const { url } = await client.call("mcp.login", { name });
    if (url)
      tui.open(() => (
        <Dialog title={`Open this to sign in to ${name}`}>
          <Label text={url} tone="info" wrapMode="char" marginY={1} />
        </Dialog>
      ));
    const { state: now } = await client.call("mcp.awaitLogin", { name });
    tui.notify(`${name} is ${now}.`);
  }
  return (
    <Picker
      title="MCP servers"
      items={servers()}
      row={({ name, tools, state }) => ({
        label: name,
        detail: plural(tools.length, "tool"),
        aside: [[state.replace("_", " "), TONES[state] ?? "muted"]],
      })}
      about={({ error, target, tools }) => error ?? `${target}  ${tools.join(", ")}`}
      empty='None is set up. Add one with "pando mcp add" or in /settings.'
      onPick={connect}
      verb="connect"
    />
  );
}

function JobOutput({ job: { session, id, command } }: { job: JobInfo }) {
  const { client } = useTui();
  const [output] = createPoll(() => client.call("job.output", { session, id }));
  return (
    <Dialog title={oneLine(command, 200)} hints={[["↑↓", "scroll"]]} full>
      <Scroll arrows follow>
        <Label text={outputLines(output()?.text ?? "").join("\n")} />
      </Scroll>
    </Dialog>
  );
}

export function Jobs() {
  const tui = useTui();
  const [jobs, reload] = createPoll(() => tui.client.call("job.list", {}));
  return (
    <Picker
      title="Background commands"
      items={jobs()}
      row={({ command, state, exitCode, startedAt }) => ({
        label: oneLine(command, 200),
        aside: [[state === "exited" ? `exit ${exitCode}` : state, TONES[state] ?? "muted"], `  ${ago(startedAt)}`],
      })}
      empty="None has been started."
      onPick={(job) => tui.open(() => <JobOutput job={job} />)}
      verb="output"
      keys={{ "ctrl+d": ["stop", ({ session, id }) => tui.client.call("job.stop", { session, id }).then(reload)] }}
    />
  );
}
