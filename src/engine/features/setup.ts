import { pandoSetup } from "../../commands/setup/tool";
import { decisionState, PICKED_PERSONA } from "../../context/decisions/state";
import type { Feature } from "../../context/feature";
import { applyLocks, locksAllow } from "../../context/locked";
import type { Project } from "../../context/project";
import { AUTO } from "../../protocol/settings/setup";

const selfService: Feature = { tools: () => [pandoSetup] };

const locks: Feature = { afterDelivery: applyLocks };

const decisions: Feature = {
  async afterDelivery(session, delivered, signal) {
    const { modelAutoMode: auto, personaAutoSelect, persona: usual, agents } = session.project.settings;
    const items = delivered.filter((item) => item.from === "user");
    const { runtime = "native", model, persona } = session.state.config;
    if (!items.length || session.parent || runtime !== "native") return;
    session.use(decisionState).spentMs = 0;
    const routes = auto.enabled && locksAllow(session.project, { model: AUTO });
    if (routes && !model && ((auto.selected ?? auto.defaultAuto) || agents.coder.model === AUTO))
      session.append({ type: "configured", config: { model: AUTO } });
    const wanted = {
      model: routes && session.state.config.model === AUTO,
      persona:
        personaAutoSelect.enabled &&
        !usual.active &&
        locksAllow(session.project, { persona: AUTO }) &&
        (!persona || persona === session.state.values[PICKED_PERSONA]),
    };
    if (wanted.model || wanted.persona)
      await (await import("../../context/decisions/route")).route(session, items, wanted, signal);
  },
};

const loadTelemetry = async (project: Project) => (await import("../../context/telemetry")).telemetry(project);

const diagnostics: Feature = {
  /** Starts the sender early, so that what the last run left unsent goes while the model works. */
  afterDelivery({ project }) {
    if (project.settings.telemetry.enabled) project.use(loadTelemetry).catch(() => {});
  },
  afterTurn({ project, id, state }, { status, error }) {
    const { runtime = "native", model } = state.config;
    project.log("info", "turn ended", {
      session: id,
      status,
      code: error?.code,
      runtime,
      model,
      ms: Date.now() - state.turnStartedAt,
    });
  },
  log(project, record) {
    if (project.settings.telemetry.enabled)
      void project.use(loadTelemetry).then(
        (sink) => sink.add(record),
        () => {},
      );
  },
};

/** Locks come after the decisions, whose choices they outrank. */
export const setupFeatures: Feature[] = [selfService, decisions, locks, diagnostics];
