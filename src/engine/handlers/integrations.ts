import { saveSetting } from "../../config/save";
import { loadGuides } from "../../context/guides/guides";
import type { Project } from "../../context/project";
import { completion, hover, locations } from "../../lsp/queries";
import type { LanguageServer } from "../../lsp/server";
import type { McpServer } from "../../mcp/server";
import { ProjectSandbox, probeSandbox } from "../../permissions/sandbox/sandbox";
import { resolvePath, shortPath } from "../../platform/paths";
import { PandoError } from "../../protocol/errors";
import type { GuideInfo, IntegrationCheck, Position } from "../../protocol/integrations";
import type { integrationsMethods } from "../../protocol/methods/integrations";
import { durationMs } from "../../protocol/settings/setting";
import { warmUp } from "../../tools/lsp/report";
import { languageServers, serverWith } from "../../tools/lsp/service";
import { attachedServers, projectServers, serverNamed, sessionServers, settle } from "../../tools/mcp/service";
import { findJob, jobsOf, moveToBackground } from "../../tools/shell/jobs";
import { integrationState } from "../features/integrations";
import type { Handlers } from "../handler";

type Buffer = { path: string; text?: string };

const loadAccounts = () => import("../../tools/mcp/accounts");
const mcpServer = (project: Project, name: string): McpServer => serverNamed(projectServers(project), name);

async function askServer<T>(
  project: Project,
  { path, text }: Buffer,
  ask: (server: LanguageServer, path: string) => Promise<T>,
): Promise<T | undefined> {
  const file = resolvePath(project.root, path, project.env);
  const server = await serverWith(project, file, text);
  return server && ask(server, file);
}

const places = (kind: "definition" | "references") => async (at: Buffer & { position: Position }, project: Project) => {
  const found = await askServer(project, at, (server, path) => locations(server, kind, path, at.position));
  return (found ?? []).map(({ path, range }) => ({ path: shortPath(project.root, path), range }));
};

async function reconnect(project: Project, server: McpServer) {
  await server.disconnect();
  await settle(project, [server], true);
  return server.status;
}

const listGuides = async (project: Project, kind: "skills" | "personas"): Promise<GuideInfo[]> =>
  (await loadGuides(project, kind)).guides.map(({ name, description, file }) => ({ name, description, file }));

async function checkSandbox(project: Project): Promise<IntegrationCheck> {
  const fallback = "mode limited runs only read-only, build, test and lint commands";
  if (!project.settings.sandbox.enabled) return { name: "sandbox", ok: true, detail: `switched off, so ${fallback}` };
  const found = await project.use(probeSandbox);
  return found instanceof ProjectSandbox
    ? { name: "sandbox", ok: true, detail: `works (${found.program})` }
    : { name: "sandbox", ok: false, detail: `${found}. Without it, ${fallback}` };
}

export const handlers: Handlers<typeof integrationsMethods> = {
  async "integrations.check"(_, project) {
    const { checkSettings } = await import("../../mcp/target");
    const lsp = project
      .use(languageServers)
      .status()
      .filter(({ state }) => state !== "disabled");
    const installed = lsp.filter((server) => server.installed).map(({ name }) => name);
    const mcp = projectServers(project).map(async ({ name, settings, status }) => {
      const problem = status.error ?? (settings.disabled ? undefined : await checkSettings(project, settings));
      const usual = `${status.target} (${status.state === "idle" ? 'not tried; "pando mcp list" connects' : status.state})`;
      return { name: `mcp ${name}`, ok: !problem, detail: problem ?? usual };
    });
    return [
      await checkSandbox(project),
      { name: "language servers", ok: true, detail: installed.join(", ") || "none is installed" },
      ...lsp
        .filter((server) => server.error || (server.configured && !server.installed))
        .map(({ name, command, error }) => ({
          name: `lsp ${name}`,
          ok: false,
          detail: error ?? `${command[0]} is not on the PATH`,
        })),
      ...(await Promise.all(mcp)),
    ];
  },

  "lsp.status": (_, project) => project.use(languageServers).status(),
  "lsp.open": async ({ path }, project) => ({
    server: (await warmUp(project, resolvePath(project.root, path, project.env)))?.spec.name ?? null,
  }),
  async "lsp.restart"({ name }, project) {
    const servers = project.use(languageServers);
    await servers.reset(name);
    return servers.status();
  },
  async "lsp.diagnostics"(buffer, project) {
    const limitMs = durationMs(project.settings.lspDiagnosticsTimeout);
    return (
      (await askServer(project, buffer, (server, path) => server.check(path, performance.now() + limitMs))) ?? null
    );
  },
  async "lsp.hover"(at, project) {
    const markdown = await askServer(project, at, (server, path) => hover(server, path, at.position));
    return markdown ? { markdown } : null;
  },
  "lsp.completion": async (at, project) =>
    (await askServer(project, at, (server, path) => completion(server, path, at.position))) ?? [],
  "lsp.definition": places("definition"),
  "lsp.references": places("references"),

  async "mcp.status"({ session, connect }, project) {
    const servers = session ? sessionServers(project.session(session)) : projectServers(project);
    if (connect) await settle(project, servers, true);
    return servers.map(({ status }) => status);
  },
  "mcp.add"({ name, server, scope }, project) {
    if (!server.command === !server.url) throw new PandoError("usage", "Give either a command or a URL.");
    if (Object.hasOwn(project.settings.mcpServers, name))
      throw new PandoError(
        "usage",
        `There is an MCP server "${name}" already. Change it in the settings, or pick another name.`,
      );
    return saveSetting(project, scope, ["mcpServers", name], server);
  },
  async "mcp.attach"({ session, servers }, project) {
    project.use(integrationState).usesMcp = true;
    const own = project.session(session).use(attachedServers).update(servers).all;
    return (await settle(project, own, true)).map(({ status }) => status);
  },
  "mcp.reconnect": ({ name }, project) => reconnect(project, mcpServer(project, name)),
  "mcp.login": async ({ name }, project) => ({
    url: await (await loadAccounts()).startLogin(project, mcpServer(project, name)),
  }),
  async "mcp.awaitLogin"({ name }, project) {
    await (await loadAccounts()).finishLogin(project, mcpServer(project, name));
    return reconnect(project, mcpServer(project, name));
  },
  async "mcp.logout"({ name }, project) {
    const server = mcpServer(project, name);
    const account = await (await loadAccounts()).accountOf(project, server);
    await server.disconnect();
    await account.forget();
    return server.status;
  },

  "job.list": ({ session }, project) =>
    (session ? [project.session(session)] : project.openSessions()).flatMap((each) =>
      [...each.use(jobsOf).values()].map(({ info }) => ({ ...info })),
    ),
  "job.output": ({ session, id }, project) => ({ text: findJob(project.session(session), id).tail }),
  "job.detach": ({ session }, project) => moveToBackground(project.session(session)),
  async "job.stop"({ session, id }, project) {
    const job = findJob(project.session(session), id);
    if (job.info.state === "running") await job.stop().then(() => job.report(false));
    return { ...job.info };
  },

  "skill.list": (_, project) => listGuides(project, "skills"),
  "persona.list": (_, project) => listGuides(project, "personas"),
};
