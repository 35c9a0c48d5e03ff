import { resolveModel } from "../../llm/resolve";
import { messageOf } from "../../protocol/errors";
import { EFFORTS, PERMISSION_MODES } from "../../protocol/session";
import type { Runtime } from "../runtime";
import { runLoop } from "./loop";

export const native: Runtime = {
  id: "native",
  capabilities: { modes: PERMISSION_MODES, efforts: EFFORTS, ownLoop: true },
  async doctor(project, config) {
    const missing = await resolveModel(project, config?.model).then(
      () => [],
      (error: unknown) => [{ name: "api_key", problem: messageOf(error) }],
    );
    return { requirements: ["api_key"], missing, warnings: [] };
  },
  async models({ client }) {
    const listed = await client.call("model.list", {});
    return listed.map(({ name, isDefault, efforts }) => ({ id: name, isDefault, efforts }));
  },
  open: (session) => ({ turn: (_items, signal) => runLoop(session, signal) }),
};
