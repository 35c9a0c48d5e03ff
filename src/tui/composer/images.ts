import { homedir } from "node:os";
import { PandoError } from "../../protocol/errors";
import type { ImagePart } from "../../protocol/parts";
import { statOf } from "../../platform/files";

const MOST_BYTES = 20_000_000;

export function imagePart(bytes: Uint8Array, mime: string): ImagePart {
  return { type: "image", mime, data: bytes.toBase64() };
}

/** The image file that a paste names, as terminals write it when one is dropped on them: quoted, escaped or as a URL. */
export function droppedImage(pasted: string): string | undefined {
  const bare = pasted.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (!/^(\/|~\/|file:\/\/\/|[A-Z]:\\).*\.(png|jpe?g|gif|webp)$/i.test(bare)) return undefined;
  const path = bare.startsWith("file:") ? Bun.fileURLToPath(bare) : bare.replace(/^~/, homedir());
  return [path, path.replace(/\\(.)/g, "$1")].find((each) => statOf(each)?.isFile());
}

export async function readImage(path: string): Promise<ImagePart> {
  const file = Bun.file(path);
  if (file.size > MOST_BYTES) throw new PandoError("usage", `${path} is over 20 MB. Scale it down first.`);
  return imagePart(await file.bytes(), file.type);
}
