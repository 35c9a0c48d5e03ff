import { abortable } from "../platform/async";
import { randomId } from "../platform/ids";
import { messageOf, PandoError } from "../protocol/errors";
import type { OAuthAccount } from "./oauth";

const LOGIN_MS = 300_000;

export interface Login {
  url: string;
  /** Resolves when the tokens are stored. */
  done: Promise<void>;
}

/** Begins a sign-in in the browser, which comes back to a listener on loopback that knows it by a random `state`. */
export async function beginLogin(account: OAuthAccount, port: number, cancel: AbortSignal): Promise<Login> {
  const state = randomId(32);
  const returned = Promise.withResolvers<URLSearchParams>();
  const listener = Bun.serve({
    hostname: "127.0.0.1",
    port,
    fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname !== "/callback" || searchParams.get("state") !== state)
        return new Response("This is not the sign-in that Pando began.", { status: 400 });
      returned.resolve(searchParams);
      return new Response("You can close this page and go back to Pando.", { headers: { connection: "close" } });
    },
  });
  const failed = (problem: string) => new PandoError("mcp", `The sign-in failed: ${problem}. Try again.`);
  const { url, finish } = await account
    .authorize(`http://127.0.0.1:${listener.port}/callback`, state)
    .then((begun) => (/^https?:$/.test(begun.url.protocol) ? begun : Promise.reject("it leads to no web page")))
    .catch((error: unknown) => {
      void listener.stop();
      throw failed(messageOf(error));
    });
  const complete = async () => {
    try {
      const answer = await abortable(returned.promise, AbortSignal.any([cancel, AbortSignal.timeout(LOGIN_MS)]));
      const code = answer.get("code");
      if (!code) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "no code came back");
      await finish(code);
    } catch (error) {
      throw failed(messageOf(error));
    } finally {
      void listener.stop();
    }
  };
  const done = complete();
  // Nobody need wait for it.
  done.catch(() => {});
  return { url: url.href, done };
}
