import { resolve } from "node:path";
import type { Client } from "../client/client";
import type { Layer } from "../config/layer";
import { loadConfig } from "../config/load";
import { statOf } from "../platform/files";
import { type Env, realPath } from "../platform/paths";
import { PandoError } from "../protocol/errors";
import { EngineProject, type ProjectHost } from "./project";

export interface EngineOptions {
  env: Env;
  overrides?: Layer;
  /** Whether projects start their background work (watching, indexing, connecting) when they open. */
  longLived?: boolean;
  /** What other instances are told that this one is: `tui`, or the name of its command. */
  frontEnd?: string;
}

/** Serves any number of projects. Disposing it ends their turns and every process that they started. */
export class Engine implements ProjectHost, AsyncDisposable {
  readonly env: Env;
  readonly overrides: Layer;
  private readonly projects = new Map<string, Promise<EngineProject>>();

  constructor(private readonly options: EngineOptions) {
    this.env = options.env;
    this.overrides = options.overrides ?? {};
  }

  /** What a front end works with. */
  async connect(root: string): Promise<Client> {
    return (await this.project(root)).client;
  }

  project(folder: string): Promise<EngineProject> {
    const root = realPath(resolve(folder));
    let project = this.projects.get(root);
    if (!project) {
      this.projects.set(root, (project = this.load(root)));
      project.catch(() => this.projects.delete(root));
    }
    return project;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const projects = [...this.projects.values()];
    this.projects.clear();
    await Promise.allSettled(projects.map(async (project) => (await project)[Symbol.asyncDispose]()));
  }

  private async load(root: string): Promise<EngineProject> {
    if (!statOf(root)?.isDirectory())
      throw new PandoError("usage", `${root} is not a folder. Check the working directory.`);
    const project = new EngineProject(root, await loadConfig(root, this.env, this.overrides), this);
    if (this.options.longLived) project.startBackground(this.options.frontEnd ?? "engine");
    return project;
  }
}
