import { createParser } from "eventsource-parser";
import { LONGEST_TIMER_MS } from "../platform/async";
import { type StreamError, streamError } from "./answer";
import { ProviderError } from "./errors";
import type { StreamSink } from "./types";

/** Options for the SDKs' clients: retries and time limits are Pando's own, so theirs and Bun's are off. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: LONGEST_TIMER_MS, fetchOptions: { timeout: false } as object };

/** `fetch` without Bun's own limit on silence. */
export const patientFetch = (input: Parameters<typeof fetch>[0], init?: RequestInit): Promise<Response> =>
  fetch(input, { ...init, ...SDK_OPTIONS.fetchOptions });

/**
 * Gives each JSON event of a response to `handle`. The SDKs' own iterators cost several times as much a delta, and
 * hide the keep-alive comments that the idle limit needs to see. Some servers send the whole reply as plain JSON though
 * a stream was asked for: `eventsOf` makes events of that. Returns whether the server marked the end of the reply.
 */
export async function readEvents<Event, Whole = Event>(
  response: Response,
  sink: StreamSink,
  handle: (event: Event) => void,
  eventsOf: (whole: Whole) => Event[],
): Promise<boolean> {
  if (/html/.test(response.headers.get("content-type") ?? "")) {
    throw new ProviderError(
      "bad_request",
      `${response.url} is a web page, not a model API. Check the provider's address.`,
    );
  }
  let isDone = false;
  const parser = createParser({
    onEvent({ data }) {
      if (data === "[DONE]") isDone = true;
      else if (data) handle(JSON.parse(data) as Event);
    },
  });
  /** The text so far, until it turns out to be a stream. */
  let plain: string | undefined = "";
  let isJson = false;
  for await (const text of response.textStream()) {
    sink.alive();
    if (plain === undefined) parser.feed(text);
    else if ((isJson ||= /^\s*[[{]/.test(text)) || !text.trim()) plain += text;
    else {
      parser.feed(text);
      plain = undefined;
    }
  }
  parser.feed("\n\n");
  if (!isJson) return isDone;
  const whole = JSON.parse(plain!) as Whole & { error?: StreamError };
  if (whole.error) throw streamError(whole.error);
  for (const event of eventsOf(whole)) handle(event);
  return true;
}
