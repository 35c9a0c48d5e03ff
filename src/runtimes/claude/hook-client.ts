import { openChannel } from "../../ipc/channel";

/** The far end of a hook: passes its payload to the process that runs the session, and returns what to print. */
export async function relayHook(socket: string, payload: string): Promise<string> {
  using channel = await openChannel(socket);
  if (!channel) return "";
  const reply = new Promise<string>((resolve) => (channel.onLine = resolve));
  channel.send(payload.replaceAll("\n", " "));
  return (await Promise.race([reply, channel.closed])) ?? "";
}
