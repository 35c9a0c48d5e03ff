import * as v from "valibot";
import type { Session } from "../../context/session";
import { statOf } from "../../platform/files";
import { isInside } from "../../platform/paths";
import { defineTool } from "../tool";

const CWD = "shell.cwd";

/** Where the last command left off, if that is still a folder of the project. */
export function workingDirectory({ state, project }: Session): string {
  const cwd = state.values[CWD];
  return typeof cwd === "string" && isInside(project.root, cwd) && statOf(cwd)?.isDirectory() ? cwd : project.root;
}

export const bash = defineTool({
  name: "bash",
  description:
    "Run a command in a fresh bash without stdin; only the working directory carries over. timeout is in ms.",
  input: v.object({ command: v.string(), timeout: v.optional(v.number()) }),
  access: ({ command }, { session }) => [{ kind: "shell", command, cwd: workingDirectory(session) }],
  async run(input, context) {
    const from = workingDirectory(context.session);
    const { cwd, ...result } = await (await import("./execute")).execute(input, from, context);
    if (cwd !== from) context.session.append({ type: "value", key: CWD, value: cwd });
    return result;
  },
});
