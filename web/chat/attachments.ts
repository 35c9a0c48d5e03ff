import { toast } from "../ui/toast";
import type { Draft } from "./chat";

/** In base64, this much still fits in one message to the server. */
const MOST_BYTES = 20 * 2 ** 20;

const base64Of = (file: File): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*?,/, ""));
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });

export async function attachImages(draft: Draft, files: File[]): Promise<void> {
  for (const file of files) {
    const attached = draft.images().reduce((bytes, { data }) => bytes + data.length * 0.75, 0);
    if (!file.type.startsWith("image/")) toast(`${file.name} is not an image. Name a project's file with @.`, "error");
    else if (attached + file.size > MOST_BYTES)
      toast(`${file.name} is too large: a message may have ${MOST_BYTES / 2 ** 20} MiB of images.`, "error");
    else {
      const data = await base64Of(file);
      draft.setImages((images) => [...images, { type: "image", mime: file.type, data }]);
    }
  }
}
