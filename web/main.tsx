import { render } from "solid-js/web";
import { App } from "./app/App";

render(App, document.body);

async function keepForOffline(workers: ServiceWorkerContainer): Promise<void> {
  await workers.register("/service-worker.js");
  if (workers.controller) return;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  (await workers.ready).active?.postMessage([`${location.origin}/`, ...loaded]);
}

// Absent on plain HTTP under any name but localhost, and refused under a certificate that the browser does not trust.
if (navigator.serviceWorker) keepForOffline(navigator.serviceWorker).catch(() => {});
