import { conversation } from "../../context/conversation";
import type { Feature } from "../../context/feature";
import { warnOnce } from "../../context/warnings";
import { textOf } from "../../protocol/parts";

/** Only where someone will see them: a one-shot never pays for a title. */
const titles: Feature = {
  /** A first message that is short enough to be the title stays it, and costs no request. */
  async afterDelivery(session, [item]) {
    if (!session.project.frontEnd) return;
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

/** A saved secret can be redacted only once it is decrypted, whether or not this session uses it. */
const savedSecrets: Feature = {
  async prompt(session, item) {
    const { secrets } = session.project;
    for (const problem of await secrets.revealAll()) warnOnce(session, problem);
    const parts = item.parts.map((part) =>
      part.type === "text" ? { ...part, text: secrets.redact(part.text) } : part,
    );
    return { ...item, parts };
  },
  beforeTool: async ({ session }) => void (await session.project.secrets.revealAll()),
};

export const modelsFeatures: Feature[] = [titles, images, savedSecrets];
