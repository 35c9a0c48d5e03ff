import { PandoError } from "../protocol/errors";
import type { RuntimeId } from "../protocol/session";
import { native } from "./native/runtime";
import type { Runtime } from "./runtime";

export async function loadRuntime(id: RuntimeId): Promise<Runtime> {
  if (id === "native") return native;
  throw new PandoError("usage", `This build has no ${id} runtime.`);
}
