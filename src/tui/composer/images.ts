import { homedir } from "node:os";
import { statOf } from "../../platform/files";
import { PandoError } from "../../protocol/errors";
import type { ImagePart } from "../../protocol/parts";

const MOST_BYTES = 20_000_000;
const MOST_PASTED_CHARS = 20_000;
const WORD = /"[^"]*"|'[^']*'|(?:\\ |\S)+/g;

export function imagePart(bytes: Uint8Array, mime: string): ImagePart {
  return { type: "image", mime, data: bytes.toBase64() };
}

/** The image file that a text names, as terminals write it when one is dropped on them: quoted, escaped or as a URL. */
function imageFile(text: string): string | undefined {
  const bare = text.replace(/^(["'])(.*)\1$/, "$2");
  if (!/^(\/|~\/|file:\/\/\/|[A-Z]:\\).*\.(png|jpe?g|gif|webp)$/i.test(bare)) return undefined;
  const path = bare.startsWith("file:") ? Bun.fileURLToPath(bare) : bare.replace(/^~/, homedir());
  return [path, path.replace(/\\(.)/g, "$1")].find((each) => statOf(each)?.isFile());
}

/** The image files that a paste names. None if it holds anything else. */
export function droppedImages(pasted: string): string[] {
  if (pasted.length > MOST_PASTED_CHARS) return [];
  const readings = [[pasted.trim()], pasted.trim().split("\n"), pasted.match(WORD) ?? []];
  return readings.map((names) => names.map(imageFile)).find((paths) => paths.every((path) => path !== undefined)) ?? [];
}

export async function readImage(path: string): Promise<ImagePart> {
  const file = Bun.file(path);
  if (file.size > MOST_BYTES) throw new PandoError("usage", `${path} is over 20 MB. Scale it down first.`);
  const bytes = await file.bytes();
  const { format } = await Promise.try(() => new Bun.Image(bytes).metadata()).catch(() => {
    throw new PandoError("image", `${path} cannot be read as a PNG, JPEG, GIF or WebP image.`);
  });
  return imagePart(bytes, `image/${format}`);
}
