import type { Feature } from "../../context/feature";
import { guideFolders } from "../../context/guides/folders";
import type { Project } from "../../context/project";
import type { Session } from "../../context/session";
import type { Hook } from "../../protocol/settings/integrations";
import { followFiles, lspTool } from "../../tools/lsp/follow";

/** `usesMcp` stays set once there has been a server, the project's or a session's. */
export const integrationState = (_project: Project) => ({ usesMcp: false });

const hasHook = ({ project }: Session, event: Hook["event"]): boolean =>
  project.settings.hooks.some((hook) => hook.event === event);
const loadHooks = () => import("../../tools/hooks");

const hooks: Feature = {
  prompt: (session, item) =>
    !session.parent && hasHook(session, "UserPromptSubmit")
      ? loadHooks().then((run) => run.onPrompt(session, item))
      : item,
  async beforeTool(call) {
    if (hasHook(call.session, "PreToolUse")) await (await loadHooks()).beforeTool(call);
  },
  async afterTool(call, result) {
    if (hasHook(call.session, "PostToolUse")) await (await loadHooks()).afterTool(call, result);
  },
  afterTurn: async (session, outcome, signal) =>
    !session.parent && hasHook(session, "Stop") ? (await loadHooks()).afterTurn(session, outcome, signal) : outcome,
};

const lsp: Feature = {
  async startBackground(project) {
    if (lspTool(project).unlisted) return;
    await project.use((await import("../../tools/lsp/service")).languageServers).startBackground();
  },
  tools: ({ project }) => [lspTool(project)],
  afterTool: (call, result) => (result.seen || result.display?.kind === "diff" ? followFiles(call, result) : undefined),
};

const hasMcp = (project: Project): boolean =>
  (project.use(integrationState).usesMcp ||= Object.keys(project.settings.mcpServers).length > 0);
const loadMcp = () => import("../../tools/mcp/tools");

const mcp: Feature = {
  async startBackground(project) {
    if (hasMcp(project))
      for (const server of (await import("../../tools/mcp/service")).projectServers(project)) void server.connect();
  },
  async tools(session, signal) {
    const isUserWaiting = session.project.frontEnd && session.attended;
    return hasMcp(session.project) ? (await loadMcp()).mcpTools(session, !isUserWaiting, signal) : [];
  },
  standingNotes: async (session) => ({ mcp: hasMcp(session.project) ? (await loadMcp()).mcpNote(session) : undefined }),
  commands: async (project) =>
    hasMcp(project) ? (await import("../../tools/mcp/prompts")).mcpCommands(project, !project.frontEnd) : [],
};

const loadSkills = (project: Project) =>
  guideFolders(project, "skills").length ? import("../../tools/skills") : undefined;

const guides: Feature = {
  tools: async (session) => (await loadSkills(session.project))?.skillTools(session) ?? [],
  commands: async (project) => (await loadSkills(project))?.skillCommands(project) ?? [],
  async standingNotes(session) {
    const name = session.state.config.persona ?? session.project.settings.persona.active;
    return {
      skills: await (await loadSkills(session.project))?.skillsNote(session),
      persona:
        name && name !== "none"
          ? await (await import("../../context/guides/guides")).personaNote(session, name)
          : undefined,
    };
  },
};

/** Hooks come first, so that diagnostics are for a file as a formatting hook has left it. */
export const integrationsFeatures: Feature[] = [hooks, lsp, mcp, guides];
