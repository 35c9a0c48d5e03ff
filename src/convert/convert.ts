import { statOf } from "../platform/files";
import { abortable } from "../platform/async";
import { messageOf, PandoError } from "../protocol/errors";
import type { Converted } from "../protocol/methods/knowledge";
import { readBounded } from "./download";
import { signatureOf, type Progress, type Source } from "./format";
import { MOST_BYTES, overLimit } from "./limits";
import type { Reply } from "./worker";

const MOST_SECONDS = 120;
/** Text up to this size takes little longer than starting a thread. */
const SMALL_BYTES = 100_000;

export interface ConvertOptions {
  signal?: AbortSignal;
  onProgress?: Progress;
}

// In the binary, this module is a chunk in the root, and the worker is an entry point under its own path.
const workerUrl = () => new URL(import.meta.url.endsWith(".ts") ? "worker.ts" : "convert/worker.js", import.meta.url);

/**
 * Converts documents, one at a time. The work is done in a thread, which keeps the process responsive, can be stopped,
 * and gives its memory back.
 */
export class Converter implements Disposable {
  private worker?: Worker;

  /** Throws a `PandoError`: `unsupported` if it is no document, `unreadable` if it is a faulty one. */
  async convert(source: Source, { signal, onProgress = () => {} }: ConvertOptions = {}): Promise<Converted> {
    if (source.bytes.length < SMALL_BYTES && !signatureOf(source.bytes))
      return (await import("./run")).convertHere(source, onProgress);
    const worker = (this.worker ??= new Worker(workerUrl()));
    const { promise, resolve, reject } = Promise.withResolvers<Converted>();
    const giveUp = (why: string) => {
      this[Symbol.dispose]();
      reject(
        new PandoError(
          "unreadable",
          `${source.name} ${why}. Split it, or save it again from the program that made it.`,
        ),
      );
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("progress" in data) onProgress(...data.progress);
      else if ("failure" in data) reject(new PandoError(data.failure.code, data.failure.message));
      else resolve(data);
    };
    worker.onerror = ({ message }) => giveUp(`stopped the converter: ${message}`);
    const timer = setTimeout(giveUp, MOST_SECONDS * 1000, `was not converted within the limit of ${MOST_SECONDS} s`);
    worker.postMessage(source);
    try {
      return await (signal ? abortable(promise, signal) : promise);
    } finally {
      clearTimeout(timer);
      if (signal?.aborted) this[Symbol.dispose]();
    }
  }

  [Symbol.dispose](): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}

export async function convert(source: Source, options?: ConvertOptions): Promise<Converted> {
  using converter = new Converter();
  return await converter.convert(source, options);
}

/** For a reader that has no other channel for a warning. */
export const withWarning = ({ markdown, warning }: Converted): string =>
  warning ? `[${warning}]\n${markdown}` : markdown;

/** `name` is what messages call the file. */
export async function readSource(path: string, name: string): Promise<Source> {
  try {
    const stat = statOf(path);
    if (!stat || stat.isDirectory())
      throw new PandoError("not_found", `${name} ${stat ? "is a folder" : "does not exist"}. Name a document.`);
    if (stat.size > MOST_BYTES) throw overLimit(name, MOST_BYTES);
    return { name, bytes: await (stat.isFile() ? Bun.file(path).bytes() : readBounded(Bun.file(path).stream(), name)) };
  } catch (error) {
    throw error instanceof PandoError
      ? error
      : new PandoError("unreadable", `Cannot read ${name}: ${messageOf(error)}.`);
  }
}
