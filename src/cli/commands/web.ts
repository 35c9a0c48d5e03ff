import { type Command, defineCommand, type Flags } from "../command";
import { LISTEN_FLAGS } from "../listen-flags";

export const SERVE_FLAGS = {
  ...LISTEN_FLAGS,
  "tls-cert": { value: "FILE", description: "Serve HTTPS with this PEM certificate" },
  "tls-key": { value: "FILE", description: "The certificate's private key" },
} as const satisfies Flags;

const serverCommand = (name: string, summary: string, show?: "browser" | "window"): Command =>
  defineCommand({
    name,
    summary,
    details: "The port is 8765 or the next free one. The token is PANDO_TOKEN, or else one that Pando makes and keeps.",
    flags: SERVE_FLAGS,
    longLived: true,
    run: async (invocation) => (await import("../serve")).runServer(invocation, show),
  });

export const webCommands: Command[] = [
  serverCommand("serve", "Serve the WebUI and the REST API, and print a login link"),
  serverCommand("app", "Serve the WebUI and open it in your browser", "browser"),
  serverCommand("desktop", "Open the WebUI in a window of its own", "window"),
];
