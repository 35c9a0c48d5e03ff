import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { applyToState, emptyState } from "../../client/state";
import type { Project } from "../../context/project";
import { messageOf, PandoError } from "../../protocol/errors";
import type { ImportReport, importMethods } from "../../protocol/methods/import";
import { GoDatabase, type GoSession } from "../../store/go-database";
import { eventsOfGoSession } from "../../store/go-events";
import { isGoDatabase } from "../../store/locate";
import type { Handlers } from "../handler";

function findDatabase({ root, dataDirectory, store }: Project, given: string | undefined): string {
  const places = given ? [resolve(root, given)] : [join(dataDirectory, "pando.db"), join(root, ".pando", "pando.db")];
  const found = places.find((path) => path !== store.path && existsSync(path) && (given || isGoDatabase(path)));
  if (found) return found;
  throw new PandoError("not_found", `There is no database of the Go program at ${places.join(" or ")}. Name its file.`);
}

/** All of a session or none of it, under its own id, so that a second import finds it. False if it was here already. */
function importSession({ store }: Project, source: GoDatabase, session: GoSession): boolean {
  if (store.has(session.id)) return false;
  const events = eventsOfGoSession(session, source.messages(session.id));
  store.write(() => {
    const parent = session.parent_session_id;
    store.create(parent && store.has(parent) ? parent : null, session.id, session.created_at * 1000);
    const state = emptyState();
    for (const { at, body } of events) applyToState(state, store.append(session.id, body, at));
    store.summarise(session.id, state, session.updated_at * 1000);
  });
  return true;
}

export const handlers: Handlers<typeof importMethods> = {
  async "import.run"({ file: given }, project) {
    const file = findDatabase(project, given);
    using source = new GoDatabase(file, project.dataDirectory);
    const report: ImportReport = { file, sessions: 0, documents: 0, skipped: 0, problems: [] };
    const count = async (kind: "sessions" | "documents", name: string, work: () => boolean | Promise<boolean>) => {
      try {
        report[(await work()) ? kind : "skipped"]++;
      } catch (error) {
        report.problems.push(`${name} was not imported: ${messageOf(error)}`);
      }
    };
    for (const session of source.sessions())
      await count("sessions", `Session ${session.id}`, () => importSession(project, source, session));
    return report;
  },
};
