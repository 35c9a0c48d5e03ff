import { conversation } from "../../context/conversation";
import type { Feature } from "../../context/feature";
import { textOf } from "../../protocol/parts";

const titles: Feature = {
  /** A first message that is short enough to be the title stays it, and costs no request. */
  async afterDelivery(session, [item]) {
    const { title = "", runtime = "native" } = session.state.config;
    if (!session.attended || session.parent || runtime !== "native" || item?.from !== "user" || item.label) return;
    if (!title.endsWith("…") || session.fold(conversation).said.length > 1) return;
    void (await import("../../context/title")).nameSession(session, textOf(item.parts));
  },
};

const images: Feature = {
  async prompt(_session, item) {
    if (!item.parts.some((part) => part.type === "image")) return undefined;
    const { prepareImage } = await import("../../llm/images");
    const parts = item.parts.map((part) =>
      part.type === "image" ? prepareImage(Buffer.from(part.data, "base64"), "An attached image") : part,
    );
    return { ...item, parts: await Promise.all(parts) };
  },
};

export const modelsFeatures: Feature[] = [titles, images];
