import { createParser } from "eventsource-parser";
import { LONGEST_TIMER_MS } from "../platform/async";
import { ProviderError } from "./errors";
import type { StreamSink } from "./types";

/** Options for the SDKs' clients: retries and time limits are Pando's own, so theirs and Bun's are off. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: LONGEST_TIMER_MS, fetchOptions: { timeout: false } as object };

/** `fetch` without Bun's own limit on silence. */
export const patientFetch = (input: Parameters<typeof fetch>[0], init?: RequestInit): Promise<Response> =>
  fetch(input, { ...init, ...SDK_OPTIONS.fetchOptions });

/**
 * Gives each JSON event of a response to `handle`. The SDKs' own iterators cost several times as much a delta, and
 * hide the keep-alive comments that the idle limit needs to see.
 */
export async function readEvents<Event>(
  response: Response,
  sink: StreamSink,
  handle: (event: Event) => void,
): Promise<void> {
  if (/html/.test(response.headers.get("content-type") ?? "")) {
    throw new ProviderError(
      "bad_request",
      `${response.url} is a web page, not a model API. Check the provider's address.`,
    );
  }
  const parser = createParser({
    onEvent({ data }) {
      if (data && data !== "[DONE]") handle(JSON.parse(data) as Event);
    },
  });
  const decoder = new TextDecoder();
  for await (const bytes of response.body ?? []) {
    sink.alive();
    parser.feed(decoder.decode(bytes, { stream: true }));
  }
  parser.feed("\n\n");
}

export const unfinished = (): ProviderError => new ProviderError("network", "The reply ended before it was complete");
