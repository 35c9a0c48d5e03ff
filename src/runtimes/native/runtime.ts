import type { Runtime } from "../runtime";
import { runLoop } from "./loop";

export const native: Runtime = {
  id: "native",
  open: (session) => ({ turn: (_items, signal) => runLoop(session, signal) }),
};
