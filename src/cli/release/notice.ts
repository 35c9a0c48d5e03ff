import type { Invocation } from "../command";
import { BUILT_URL } from "./layout";

/** For front ends with a person in front of them. Only a released build looks, and a failure is nobody's concern. */
export async function lookForUpdate({ env, signal }: Pick<Invocation, "env" | "signal">): Promise<string | undefined> {
  if (!BUILT_URL || env.PANDO_NO_UPDATE_CHECK) return undefined;
  return (await import("./update")).updateNotice(env, signal).catch(() => undefined);
}
