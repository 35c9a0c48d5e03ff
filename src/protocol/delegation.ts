import type { RuntimeId } from "./session";

/** Raised with any change to the `delegation.*` methods. Peers work together only if theirs are equal. */
export const DELEGATION_PROTOCOL = 3;

export const TASK_STATUSES = ["pending", "running", "paused", "completed", "failed", "cancelled"] as const;
export const CONCLUSION_STATUSES = ["success", "partial", "failed", "blocked"] as const;

/** `paused`: it waits for the user's answer. */
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** Where a task runs: in its parent's process, one of its own, a warm instance, or another Pando. */
export type Route = "inline" | "cold" | "warm" | "external";

export interface Conclusion {
  status: (typeof CONCLUSION_STATUSES)[number];
  summary: string;
  artifacts?: string[];
  memory_refs?: string[];
  follow_up?: string;
  confidence?: number;
}

export interface Task {
  /** Also the id of its session. */
  id: string;
  /** The session that started it, which may be another task's. */
  parent: string;
  title: string;
  status: TaskStatus;
  runtime: RuntimeId;
  model?: string;
  /** The root of the project that it works in. */
  project: string;
  /** The folder that it works in, relative to `project`, if not that itself. */
  folder?: string;
  /** How often it has been run again in place. Each run has a result of its own. */
  reruns?: number;
  route?: Route;
  /** The process that runs it. */
  pid?: number;
  tags: string[];
  dependencies: string[];
  worktree?: { path: string; branch: string };
  /** It was given a worktree, which may have been removed since. */
  isolated?: boolean;
  /** Its result goes only to the call that asks for it, never to the parent's inbox. */
  pulled: boolean;
  /** Names the lock that the process in charge of it holds. */
  owner: string;
  createdAt: number;
  finishedAt?: number;
  /** US dollars, with its own sub-agents and earlier runs. */
  cost: number;
  error?: string;
  /** Set exactly when it has finished. */
  conclusion?: Conclusion;
}

export const noCounts = () => ({
  warm_attempts: 0,
  warm_hits: 0,
  external_hits: 0,
  warm_failures: 0,
  cold_fallbacks: 0,
  cap_rejections: 0,
  resurrections: 0,
  live_injections: 0,
});

export type DelegationMetrics = ReturnType<typeof noCounts> & { warm_hit_rate: number };

/** A long-lived Pando process, as one project that it has open. */
export interface Instance {
  instance_id: string;
  pid: number;
  path: string;
  /** `tui`, `warm`, or the command that it runs. */
  mode: string;
  socket: string;
  started_at: string;
}

export interface Ping {
  status: "ok";
  instance_id: string;
  /** Seconds. */
  uptime: number;
  accepts_delegations?: boolean;
  delegation_protocol?: number;
}

export interface KnownProject {
  id: string;
  name: string;
  path: string;
}

export interface ProjectStatus extends KnownProject {
  registered: boolean;
  /** The caller's own project. */
  current: boolean;
  /** The warm instance that this process keeps for it. `auto`: a task started it, and no user has activated it. */
  warm?: { pid: number; auto: boolean; active: boolean; queued: number };
  /** This process's tasks that run in a warm instance or a peer there. */
  loops: number;
  /** The other processes that have it open. */
  peers: Instance[];
}
