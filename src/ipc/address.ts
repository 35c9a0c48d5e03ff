import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { contentHash } from "../platform/ids";
import { type Env, stateDirectory } from "../platform/paths";
import { PandoError } from "../protocol/errors";

/** macOS takes 104 bytes in a socket's path, Linux 108. */
const MOST_PATH_BYTES = 100;

/** Where sockets live: the second is for a home whose path is too long. Whoever can connect acts as the user. */
const socketDirectories = (env: Env): string[] => [
  join(stateDirectory(env), "run"),
  `/tmp/pando-${process.getuid?.() ?? "user"}`,
];

/** The file name of the socket for `key`, which may be of any length. */
export const socketName = (key: string): string => `${contentHash(key).slice(0, 20)}.sock`;

/** The same short path for the same `key`, in a folder that exists and that only the user can enter. */
export function socketPath(env: Env, key: string): string {
  const path = socketDirectories(env)
    .map((folder) => join(folder, socketName(key)))
    .find((each) => Buffer.byteLength(each) <= MOST_PATH_BYTES)!;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  requirePrivateFolder(path);
  return path;
}

/** Refuses a socket whose folder someone else could enter or could have put there. A missing folder passes. */
export function requirePrivateFolder(socket: string): void {
  const folder = dirname(socket);
  const stat = lstatSync(folder, { throwIfNoEntry: false });
  if (!stat || !process.getuid) return;
  if (stat.isDirectory() && stat.uid === process.getuid() && !(stat.mode & 0o077)) return;
  throw new PandoError("storage", `${folder} must be a folder of your own with mode 700. Fix or remove it.`);
}
