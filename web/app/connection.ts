import { createSignal } from "solid-js";
import type { Client } from "../../src/client/client";
import { Connection } from "../../src/client/connection";

const [state, setState] = createSignal<"connecting" | "online" | "offline">("connecting");

export const connectionState = state;
export const online = (): boolean => state() === "online";

/** A refused WebSocket does not say why. If the cookie has expired, the page itself leads to the login form. */
async function checkLogin(): Promise<void> {
  const response = await fetch("/api/v1/project/info").catch(() => undefined);
  setSignedOut(response?.status === 401);
}

export const [signedOut, setSignedOut] = createSignal(false);

const connection = new Connection({
  open: () => new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/socket`),
  onChange(connected) {
    if (connected) setSignedOut(false);
    else if (state() !== "online") void checkLogin();
    setState(connected ? "online" : "offline");
  },
});

addEventListener("online", () => connection.probe());
document.addEventListener("visibilitychange", () => document.hidden || connection.probe());

export const client: Client = connection.client;
export const call: Client["call"] = (method, params) => client.call(method, params);
