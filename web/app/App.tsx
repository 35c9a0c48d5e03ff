import { createEffect, createMemo, ErrorBoundary, type JSX, Match, on, Show, Switch } from "solid-js";
import { Dynamic } from "solid-js/web";
import { messageOf } from "../../src/protocol/errors";
import { Dialogs } from "../ui/Dialog";
import { Empty, Page } from "../ui/Page";
import { Toasts } from "../ui/toast";
import { connectionState, signedOut } from "./connection";
import { PAGES } from "./pages";
import { openPalette } from "./palette";
import { href, route } from "./router";
import { Sidebar } from "./Sidebar";
import { drawerOpen, setDrawerOpen } from "./workspace";

export function App(): JSX.Element {
  const page = createMemo(() => PAGES.find(({ id }) => id === route().page) ?? PAGES[0]!);
  createEffect(() => page().id === route().page || location.replace(href(page().id)));
  createEffect(on(route, () => setDrawerOpen(false)));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") setDrawerOpen(false);
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    openPalette();
  });
  const broken = (error: unknown) => (
    <Page title={page().label}>
      <Empty title="This page could not be shown" text={messageOf(error)}>
        <button onClick={() => location.reload()}>Reload</button>
      </Empty>
    </Page>
  );
  return (
    <div class="app" classList={{ drawer: drawerOpen() }}>
      <Sidebar />
      <div class="scrim" onClick={() => setDrawerOpen(false)} />
      <main>
        <Switch>
          <Match when={signedOut()}>
            <p class="banner" role="status">
              You have been signed out. <a href="/">Sign in again</a>
            </p>
          </Match>
          <Match when={connectionState() === "offline"}>
            <p class="banner" role="status">
              Reconnecting to Pando… Work that is running there goes on.
            </p>
          </Match>
        </Switch>
        <Show when={page()} keyed>
          {({ view }) => (
            <ErrorBoundary fallback={broken}>
              <Dynamic component={view} />
            </ErrorBoundary>
          )}
        </Show>
      </main>
      <Dialogs />
      <Toasts />
    </div>
  );
}
