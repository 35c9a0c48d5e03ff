import * as v from "valibot";
import { duration, optional, section, setting, strings, wholeNumber } from "./setting";
import { LOG_LEVELS } from "./setup";

const trust = { trust: true };
const whenOn = { trust: Boolean };

export const serversSettings = {
  acp: section(
    {
      enabled: setting(v.boolean(), true, "No effect: the server starts only when you or an editor run pando acp"),
      maxSessions: optional(wholeNumber, "The most sessions open at once; if unset, 10 over HTTP and any over stdio"),
      idleTimeout: setting(duration, "30m", "An unused session frees its servers after this long; 0 means never"),
      logLevel: setting(v.picklist(LOG_LEVELS), "info", "What pando acp writes to stderr"),
      autoPermission: setting(v.boolean(), false, "Editors' sessions start in mode max, and so do not ask", whenOn),
    },
    "Agent Client Protocol (pando acp)",
  ),
  mcpServer: section(
    {
      stdioEnabled: setting(v.boolean(), true, "Serve on stdin and stdout"),
      httpEnabled: setting(v.boolean(), true, "Serve over HTTP at /mcp", whenOn),
      httpHost: setting(v.string(), "localhost", "The address to listen on", trust),
      httpPort: setting(v.pipe(wholeNumber, v.maxValue(65535)), 9777, "The port to listen on", trust),
      httpToken: optional(v.string(), "Its bearer token, unless PANDO_TOKEN is set", { trust: true, secret: true }),
      httpAllowedOrigins: setting(strings, [], "Origins of web pages that may call it", trust),
      fileTools: section(
        {
          enabled: setting(v.boolean(), false, "Offer view, glob and grep", whenOn),
          allowWrite: setting(v.boolean(), false, "With those, offer edit and write", whenOn),
        },
        "File tools",
      ),
      systemExecution: section(
        {
          enabled: setting(v.boolean(), false, "Offer bash", whenOn),
          allowedCommands: setting(strings, [], "If any are named, the only programs that it runs", trust),
        },
        "Shell tool",
      ),
    },
    "Pando as an MCP server (pando mcp-server)",
  ),
};
