import { createEffect, Show } from "solid-js";
import type { DeviceLogin as Login, ProviderInfo } from "../../protocol/models";
import { type Tui, useTui } from "../context";
import { Ask, Dialog } from "../widgets/dialog";
import { Label } from "../widgets/label";
import { createLoad } from "../widgets/load";
import { Picker } from "../widgets/picker";
import { Models } from "./models";

interface Answers {
  baseUrl?: string;
  apiKey?: string;
}

async function connected(tui: Tui, { label }: ProviderInfo, model: string | undefined): Promise<void> {
  await tui.project.reload();
  await tui.session.configure({ model });
  tui.closeAll();
  tui.notify(`Connected to ${label}.`);
  if (!model) tui.open(Models);
}

async function connect(tui: Tui, provider: ProviderInfo, answers: Answers): Promise<void> {
  const { id, type, label } = provider;
  tui.notify(`Trying ${label}…`);
  const { model } = await tui.client.call("provider.connect", { type, id: id === type ? undefined : id, ...answers });
  await connected(tui, provider, model);
}

function AskKey({ provider, baseUrl }: { provider: ProviderInfo; baseUrl?: string }) {
  const tui = useTui();
  const instead = provider.keyEnv ? ` Setting ${provider.keyEnv} works too.` : "";
  return (
    <Ask
      title={`${provider.label}: API key`}
      about={`It is tried, then saved encrypted in your own settings.${instead}`}
      placeholder="Paste the key"
      secret
      save={(apiKey) => connect(tui, provider, { baseUrl, apiKey: apiKey || undefined })}
    />
  );
}

function AskAddress({ provider }: { provider: ProviderInfo }) {
  const tui = useTui();
  const save = async (baseUrl: string) =>
    provider.needs.includes("apiKey")
      ? () => <AskKey provider={provider} baseUrl={baseUrl} />
      : connect(tui, provider, { baseUrl });
  return (
    <Ask
      title={`${provider.label}: address`}
      initial={provider.baseUrl}
      placeholder="http://localhost:8080/v1"
      save={save}
    />
  );
}

function DeviceLogin({ provider }: { provider: ProviderInfo }) {
  const tui = useTui();
  const account = provider.id;
  const [login] = createLoad(() => tui.client.call("provider.login", { account }));
  const [done] = createLoad(() => login() && tui.client.call("provider.awaitLogin", { account }));
  createEffect(() => {
    const info = done();
    if (info) tui.attempt(() => connected(tui, info, info.defaultModel && `${info.id}.${info.defaultModel}`));
  });
  return (
    <Dialog title={`Sign in to ${provider.label}`}>
      <Show when={login()} fallback={<Label text="Asking for a code…" tone="muted" marginY={1} />}>
        {(shown: () => Login) => (
          <Label
            text={["Open ", [shown().url, "info"], " and enter ", [shown().code, "accent", "bold"], "."]}
            marginY={1}
          />
        )}
      </Show>
    </Dialog>
  );
}

export function Connect() {
  const tui = useTui();
  const [providers] = createLoad(() => tui.client.call("provider.list", {}));
  const pick = (provider: ProviderInfo) => {
    const Step = provider.needs.includes("login")
      ? DeviceLogin
      : provider.needs.includes("baseUrl")
        ? AskAddress
        : provider.needs.includes("apiKey")
          ? AskKey
          : undefined;
    return Step ? tui.open(() => <Step provider={provider} />) : connect(tui, provider, {});
  };
  return (
    <Picker
      title="Connect a provider"
      items={providers()}
      search={[({ label }) => label, ({ id }) => id]}
      row={({ label, id, type, usable, configured }) => ({
        label,
        detail: id === type ? undefined : id,
        aside: [usable && configured && ["connected", "success"]],
      })}
      onPick={pick}
    >
      <Label
        text="Choose where Pando's model runs: a service that you have a key for, or a server of your own."
        tone="muted"
        marginBottom={1}
      />
    </Picker>
  );
}
