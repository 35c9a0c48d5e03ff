import { messageOf, PandoError } from "../protocol/errors";
import type { Source } from "./format";
import { MOST_BYTES, overLimit } from "./limits";

const MOST_REDIRECTS = 10;

export interface DownloadOptions {
  signal?: AbortSignal;
  /** For all of it, apart from the time that `approveRedirect` takes. */
  timeoutMs?: number;
  /** Counted after decompression. */
  mostBytes?: number;
  headers?: Record<string, string>;
  /** Awaited before each redirect is followed. It throws to refuse. */
  approveRedirect?(to: URL, from: URL): void | Promise<void>;
}

/** Reads a stream to its end, or refuses as soon as it holds too much. */
export async function readBounded(
  stream: AsyncIterable<Uint8Array>,
  name: string,
  mostBytes = MOST_BYTES,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > mostBytes) throw overLimit(name, mostBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function webAddress(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new PandoError(
    "download",
    `${base ? `${base} redirects to ${address}, which` : address} is not an http or https address.`,
  );
}

/** GETs an http or https address. A status that is no success is an error. `url` is where the redirects ended. */
export async function download(address: string, options: DownloadOptions = {}): Promise<Source & { url: string }> {
  const { timeoutMs = 60_000, mostBytes, headers } = options;
  let url = webAddress(address);
  for (let redirects = 0, leftMs = timeoutMs; redirects <= MOST_REDIRECTS; redirects++) {
    const started = Date.now();
    const late = AbortSignal.timeout(Math.max(1, leftMs));
    let location: string | null;
    try {
      const signal = AbortSignal.any([late, ...(options.signal ? [options.signal] : [])]);
      const response = await fetch(url, { redirect: "manual", signal, headers: { "user-agent": "Pando", ...headers } });
      if (response.ok) {
        const bytes = response.body ? await readBounded(response.body, url.href, mostBytes) : new Uint8Array();
        return { bytes, name: url.href, url: url.href, contentType: response.headers.get("content-type") ?? undefined };
      }
      await response.body?.cancel();
      location = response.status < 400 ? response.headers.get("location") : null;
      if (!location)
        throw new PandoError(
          "download",
          `${url} answered ${response.status} ${response.statusText}`.trim() + ". Check the address.",
        );
    } catch (error) {
      options.signal?.throwIfAborted();
      if (error instanceof PandoError) throw error;
      const cause = late.aborted ? `it took over ${timeoutMs / 1000} s` : messageOf(error).replace(/[.?]$/, "");
      throw new PandoError("download", `Cannot download ${url}: ${cause}. Check the address and the connection.`);
    }
    leftMs -= Date.now() - started;
    const next = webAddress(location, url);
    await options.approveRedirect?.(next, url);
    url = next;
  }
  throw new PandoError("download", `${address} redirects more than ${MOST_REDIRECTS} times. Check the address.`);
}
