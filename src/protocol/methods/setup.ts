import * as v from "valibot";
import { returns } from "./method";

export const setupMethods = {
  "setup.run": {
    description: 'Run a command of `pando setup`, such as ["config", "--search", "model"], and return its Markdown',
    params: v.object({ words: v.array(v.string()), session: v.optional(v.string()) }),
    result: returns<{ text: string }>(),
  },
};
