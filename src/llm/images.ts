import { messageOf, PandoError } from "../protocol/errors";
import type { ImagePart } from "../protocol/parts";

/** Within every provider's limits, also in a request with many images. */
const LONGEST_SIDE = 2000;
const MOST_SENT_BYTES = 3_500_000;
export const MOST_IMAGE_BYTES = 50 << 20;
const MOST_PIXELS = 100_000_000;

/** An image that any provider takes: checked by its bytes, whatever its name says, and scaled down if need be. */
export async function prepareImage(bytes: Uint8Array, name: string): Promise<ImagePart> {
  if (bytes.length > MOST_IMAGE_BYTES)
    throw new PandoError("image", `${name} is over ${MOST_IMAGE_BYTES >> 20} MB. Scale it down first.`);
  const part = (format: string, data: Uint8Array): ImagePart => ({
    type: "image",
    mime: `image/${format}`,
    data: data.toBase64(),
  });
  try {
    const open = () => new Bun.Image(bytes, { maxPixels: MOST_PIXELS });
    const { width, height, format } = await open().metadata();
    const scaled = (side: number) => open().resize(side, side, { fit: "inside", withoutEnlargement: true });
    if (
      (format === "png" || format === "jpeg") &&
      Math.max(width, height) <= LONGEST_SIDE &&
      bytes.length <= MOST_SENT_BYTES
    ) {
      // Only decoding shows that the file is whole.
      await scaled(8).png().bytes();
      return part(format, bytes);
    }
    const sharp = format === "jpeg" ? undefined : await scaled(LONGEST_SIDE).png().bytes();
    if (sharp && sharp.length <= MOST_SENT_BYTES) return part("png", sharp);
    return part("jpeg", await scaled(LONGEST_SIDE).jpeg({ quality: 80 }).bytes());
  } catch (error) {
    throw new PandoError("image", `${name} cannot be read as a PNG, JPEG, GIF or WebP image (${messageOf(error)}).`);
  }
}
