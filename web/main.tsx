import { render } from "solid-js/web";
import { App } from "./app/App";

render(App, document.body);

// Absent on plain HTTP under any name but localhost, and refused under a certificate that the browser does not trust.
navigator.serviceWorker?.register("/service-worker.js").catch(() => {});
