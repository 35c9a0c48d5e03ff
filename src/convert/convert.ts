import { messageOf, PandoError } from "../protocol/errors";
import { formatOf, type Progress, type Source } from "./format";

export interface Converted {
  markdown: string;
  format: string;
}

export interface ConvertOptions {
  signal?: AbortSignal;
  onProgress?: Progress;
}

/** Throws a `PandoError`: `unsupported` if it is no document, `unreadable` if it is a faulty one. */
export async function convert(source: Source, { onProgress = () => {} }: ConvertOptions = {}): Promise<Converted> {
  const format = formatOf(source.name, source.contentType);
  if (!format) throw new PandoError("unsupported", `${source.name} is not a document that Pando converts.`);
  try {
    return { markdown: await (await format.load()).toMarkdown(source, onProgress), format: format.name };
  } catch (error) {
    throw new PandoError("unreadable", `${source.name} ${messageOf(error)}`);
  }
}
