import { createSignal } from "solid-js";
import type { Client } from "../client/client";
import type { CommandInfo } from "../protocol/methods/commands";
import type { ProjectInfo } from "../protocol/methods/sessions";
import type { Settings } from "../protocol/settings";

interface Facts {
  info: ProjectInfo;
  settings: Settings["tui"];
  /** The model that the settings name, if they do. */
  model?: string;
  defaultModes: Mode[];
}

type Mode = { name: string; value: string };

async function factsOf(client: Client): Promise<Facts> {
  const [info, { entries }] = await Promise.all([
    client.call("project.info", {}),
    client.call("settings.describe", {}),
  ]);
  const own = entries.filter(({ section }) => section === "tui").map(({ path, value }) => [path[1], value]);
  const model = entries.find(({ key }) => key === "agents.coder.model")?.value as string | undefined;
  const defaultModes = entries
    .filter(({ path, value }) => path[1] === "defaultMode" && value && value !== "off")
    .map(({ section, value }) => ({ name: section, value: String(value) }));
  return { info, settings: Object.fromEntries(own) as Settings["tui"], model, defaultModes };
}

/** What the screens need to know of the project, kept so that they can read it without waiting. */
export class ProjectState {
  private readonly facts;
  private readonly listed = createSignal<CommandInfo[]>([]);

  private constructor(
    private readonly client: Client,
    facts: Facts,
  ) {
    this.facts = createSignal(facts);
  }

  static async load(client: Client): Promise<ProjectState> {
    return new ProjectState(client, await factsOf(client));
  }

  get info(): ProjectInfo {
    return this.facts[0]().info;
  }

  get settings(): Settings["tui"] {
    return this.facts[0]().settings;
  }

  /** The model of a session that names none, once that is known. */
  get model(): string | undefined {
    return this.facts[0]().model;
  }

  /** The modes, such as caveman, that a new session starts in. */
  get defaultModes(): Mode[] {
    return this.facts[0]().defaultModes;
  }

  /** The engine's slash commands, as of the last `loadCommands`. */
  get commands(): CommandInfo[] {
    return this.listed[0]();
  }

  /** Returns what is wrong with the files of those that did not load. */
  async loadCommands(): Promise<string[]> {
    const { commands, warnings } = await this.client.call("command.list", {});
    this.listed[1](commands);
    return warnings;
  }

  /** Asks which model the engine would pick, if the settings name none. */
  async findModel(): Promise<void> {
    if (this.model) return;
    const model = (await this.client.call("model.list", {})).find(({ isDefault }) => isDefault)?.name;
    this.facts[1]((facts) => ({ ...facts, model }));
  }

  async reload(): Promise<void> {
    this.facts[1](await factsOf(this.client));
    await this.findModel();
  }
}
