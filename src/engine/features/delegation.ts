import * as v from "valibot";
import type { Feature } from "../../context/feature";
import type { Session } from "../../context/session";
import { hasMesnada } from "../../delegation/presence";
import { defineTool } from "../../tools/tool";

const agent = defineTool({
  name: "agent",
  description: "Have a read-only sub-agent do a broad search of the code and report back.",
  input: v.object({ prompt: v.string() }),
  parallel: true,
  access: () => [],
  run: async ({ prompt }, context) => (await import("../../delegation/launch")).search(prompt, context),
});

/** Stays set for a session that has had the tools, so that its tasks are looked after if they are switched off. */
const use = (_session: Session) => ({ mesnada: false });

function parenting(session: Session) {
  const state = session.use(use);
  state.mesnada ||= hasMesnada(session.project.settings);
  return state.mesnada ? import("../../delegation/parenting") : undefined;
}

const subAgents: Feature = {
  async startBackground(project) {
    const { joinBus } = await import("../../delegation/bus");
    if (!project.signal.aborted) project.use(joinBus);
    if (hasMesnada(project.settings)) (await import("../../delegation/parenting")).resumeAwaiting(project);
  },
  tools: async ({ project }) =>
    hasMesnada(project.settings) ? [agent, ...(await import("../../delegation/tools")).mesnadaTools] : [agent],
  prompt: async (session) => void (await parenting(session))?.beforeMessage(session),
  standingNotes: async (session) => ({ "sub-agents": (await parenting(session))?.unfinishedNote(session) }),
  afterTurn: async (session, outcome, signal) => (await parenting(session))?.afterTurn(session, outcome, signal),
  afterInterrupt: async (session) => (await parenting(session))?.afterInterrupt(session),
};

export const delegationFeatures: Feature[] = [subAgents];
