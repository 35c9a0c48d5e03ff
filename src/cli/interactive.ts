import { PandoError } from "../protocol/errors";
import type { MainInvocation } from "./main-flags";

export async function runInteractive(_invocation: MainInvocation): Promise<number> {
  throw new PandoError("usage", 'Give a task with -p "…".');
}
