import { For } from "solid-js";
import { transcriptMarkdown } from "../../src/client/transcript";
import { call } from "../app/connection";
import { query } from "../app/query";
import { go } from "../app/router";
import { forkSession, renameSession } from "../app/session-actions";
import { toggleTheme } from "../app/theme";
import { copyText, download } from "../ui/clipboard";
import { openDialog } from "../ui/Dialog";
import { toast } from "../ui/toast";
import type { Chat } from "./chat";
import { pickModel, pickPersona } from "./controls";
import { pickRewind } from "./rewind";

export interface ListedCommand {
  name: string;
  description: string;
  hint?: string;
  options?: string[];
}

const onceBegun = (run: (chat: Chat) => unknown) => (chat: Chat) =>
  chat.id ? run(chat) : toast("This session begins with its first message. Send one first.", "warning");

function copyReply({ view }: Chat): void {
  const reply = view().items.findLast(({ kind }) => kind === "text");
  if (reply) copyText(reply.text);
  else toast("There is no reply to copy yet.", "warning");
}

/** Commands that only move or open something on the screen. With arguments, a name goes to the engine instead. */
export const SCREEN_COMMANDS: (ListedCommand & { run(chat: Chat): void })[] = [
  { name: "new", description: "Start a new session", run: () => go("chat") },
  { name: "sessions", description: "Find an earlier session", run: () => go("sessions") },
  { name: "model", description: "Choose the model", run: pickModel },
  { name: "persona", description: "Choose a persona", run: pickPersona },
  { name: "rewind", description: "Go back to before an earlier message", run: pickRewind },
  {
    name: "rename",
    description: "Rename this session",
    run: onceBegun(({ id, view }) => renameSession(id, view().config.title)),
  },
  { name: "fork", description: "Go on in a copy of this session", run: onceBegun(({ id }) => forkSession(id)) },
  { name: "copy", description: "Copy the last reply", run: copyReply },
  { name: "files", description: "Browse and edit files", run: () => go("files") },
  { name: "diff", description: "Show this session's changes", run: ({ id }) => go("changes", id) },
  {
    name: "export",
    description: "Download this session as Markdown",
    run: ({ id, view }) => download(`pando-${id || "session"}.md`, transcriptMarkdown(view())),
  },
  { name: "settings", description: "Open the settings", run: () => go("settings") },
  { name: "connect", description: "Connect a provider", run: () => go("settings", "accounts") },
  { name: "mcp", description: "Show the MCP servers", run: () => go("settings", "mcpServers") },
  { name: "lsp", description: "Show the language servers", run: () => go("settings", "lsp") },
  { name: "theme", description: "Switch between light and dark", run: toggleTheme },
  { name: "help", description: "Show keys and commands", run: showHelp },
];

export async function listCommands(): Promise<ListedCommand[]> {
  const { commands } = await call("command.list", {});
  return [...SCREEN_COMMANDS.filter(({ name }) => !commands.some((each) => each.name === name)), ...commands];
}

const KEYS = [
  ["Enter", "Send; during a turn, steer it at its next step"],
  ["Alt+Enter", "Send when the turn has ended"],
  ["Shift+Enter", "New line"],
  ["Esc", "Stop the turn"],
  ["↑ ↓", "Earlier messages, in an empty box"],
  ["Alt+Y, Alt+N", "Allow or refuse a request"],
  ["Ctrl+K", "Go to a page, a file or a session"],
];

function showHelp(): void {
  openDialog("Keys and commands", () => {
    const commands = query(listCommands);
    const rows = () => [...KEYS, ...(commands.data() ?? []).map(({ name, description }) => [`/${name}`, description])];
    return (
      <dl class="help scroll" tabIndex={0}>
        <For each={rows()}>
          {([term, meaning]) => (
            <>
              <dt>
                <kbd>{term}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </>
          )}
        </For>
      </dl>
    );
  });
}
