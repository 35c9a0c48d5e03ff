import { createSignal } from "solid-js";

/** `#/<page>/<rest>?<query>`. The route is in the fragment, so that the server has one page. */
export interface Route {
  page: string;
  rest: string;
  query: URLSearchParams;
}

function current(): Route {
  const [, page = "", rest = "", query] = /^#\/([^/?]*)\/?([^?]*)(.*)/.exec(location.hash) ?? [];
  try {
    return { page: page || "chat", rest: decodeURIComponent(rest), query: new URLSearchParams(query) };
  } catch {
    return { page, rest, query: new URLSearchParams() };
  }
}

const [route, setRoute] = createSignal(current());
addEventListener("hashchange", () => setRoute(current()));

export { route };

export const href = (page: string, rest = "", query?: Record<string, string>): string =>
  `#/${page}/${rest.split("/").map(encodeURIComponent).join("/")}${query ? `?${new URLSearchParams(query)}` : ""}`;

export function go(...to: Parameters<typeof href>): void {
  history.pushState(null, "", href(...to));
  setRoute(current());
}
