import { type JSX, Show } from "solid-js";
import { call } from "../app/connection";
import { query } from "../app/query";
import { href } from "../app/router";

/** The way to the accounts, for as long as none can be used. */
export function NeedsModel(): JSX.Element {
  const providers = query(() => call("provider.list", {}));
  return (
    <Show when={providers.data()?.every(({ usable, configured }) => !usable || !configured)}>
      <div class="notice warning row">
        <span class="grow">Pando needs a model to work with.</span>
        <a class="button" href={href("settings", "accounts")}>
          Connect a provider
        </a>
      </div>
    </Show>
  );
}
