import type { Client } from "../client/client";
import type { Engine } from "../engine/engine";
import type { Env } from "../platform/paths";

export interface Flag {
  description: string;
  short?: string;
  /** What its value is called in the help. A flag without one is a switch. */
  value?: string;
  choices?: readonly string[];
  number?: true;
  repeated?: true;
  /** Other long names. */
  aliases?: string[];
  hidden?: true;
}

export type Flags = Record<string, Flag>;

type ValueOf<F extends Flag> = F extends { choices: readonly (infer Choice)[] }
  ? Choice
  : F extends { number: true }
    ? number
    : F extends { value: string }
      ? string
      : boolean;

/** Flags by their long names, without the dashes. */
export type FlagValues<F extends Flags> = {
  [Name in keyof F]?: F[Name] extends { repeated: true } ? ValueOf<F[Name]>[] : ValueOf<F[Name]>;
};

export const GLOBAL_FLAGS = {
  cwd: { short: "c", value: "DIR", aliases: ["cd"], description: "Work in this folder" },
  debug: { short: "d", description: "Write a debug log to pando.log in the data directory" },
  "log-file": { short: "l", value: "FILE", description: "Write the debug log to this file" },
  "age-keys": { value: "SET", description: "Use this set of keys for encrypted settings" },
  help: { short: "h", description: "Show this help" },
} as const satisfies Flags;

export interface Invocation<F extends Flags = Flags> {
  flags: FlagValues<F>;
  args: string[];
  /** The project's folder, absolute. */
  cwd: string;
  env: Env;
  /** Aborts on SIGINT, SIGTERM and SIGHUP, with the signal's name. The command then has a few seconds to return. */
  signal: AbortSignal;
  /** The process's engine, started on first use and disposed when the command returns. */
  engine(options?: { longLived?: boolean }): Promise<Engine>;
  /** A client for `cwd`. Warnings about the configuration go to stderr unless `quiet`. */
  connect(options?: { quiet?: boolean }): Promise<Client>;
}

export interface Command<F extends Flags = Flags> {
  /** Its words, such as `sessions list`. */
  name: string;
  aliases?: string[];
  /** Its arguments, such as `<id> [file]` or `<words...>`. Their number is checked. */
  args?: string;
  summary: string;
  /** More for its own help. */
  details?: string;
  flags?: F;
  hidden?: boolean;
  /** It serves until it is stopped, so projects start their background work. */
  longLived?: boolean;
  /** Returns the exit code; nothing means 0. A `PandoError` is printed and exits with 1, or 2 for code `usage`. */
  run(invocation: Invocation<F>): Promise<number | void>;
}

export const defineCommand = <const F extends Flags = Record<never, Flag>>(command: Command<F>): Command =>
  command as unknown as Command;

export const JSON_FLAG = { json: { description: "Print JSON" } } as const satisfies Flags;
