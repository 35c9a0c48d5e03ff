import { join } from "node:path";
import { readState, writeState } from "../platform/files";
import { contentHash } from "../platform/ids";
import { withLock } from "../platform/lock";
import { type Env, stateDirectory } from "../platform/paths";

/** Project files that take effect only when trusted as a whole. */
export const TRUSTED_WHOLE = [".pando/filters.toml", ".rtk/filters.toml"];

/** A project file, and the part of it that needs trust. */
export interface Trustable {
  file: string;
  content: string;
}

const recordFile = (env: Env): string => join(stateDirectory(env), "trust.json");
const readRecord = (env: Env): Record<string, string> => readState(recordFile(env)) ?? {};

/** Trust is tied to the content, so a later change needs it again. */
export const isTrusted = ({ file, content }: Trustable, env: Env): boolean =>
  readRecord(env)[file] === contentHash(content);

export function setTrust(items: Trustable[], trusted: boolean, env: Env): Promise<void> {
  return withLock(`${recordFile(env)}.lock`, () => {
    const record = readRecord(env);
    for (const { file, content } of items) {
      if (trusted) record[file] = contentHash(content);
      else delete record[file];
    }
    writeState(recordFile(env), record);
  });
}
