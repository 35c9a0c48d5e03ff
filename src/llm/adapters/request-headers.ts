import type { FittedRequest } from "../types";

/** Copilot is told who caused a request, and whether it has images. */
export function requestHeaders({ account, byUser, messages }: FittedRequest): Record<string, string> | undefined {
  if (account.vendor.auth !== "copilot") return undefined;
  const hasImages = messages.some((message) =>
    message.role === "tool"
      ? message.results.some(({ images }) => images?.length)
      : message.parts.some((part) => part.type === "image"),
  );
  return { "X-Initiator": byUser ? "user" : "agent", ...(hasImages && { "Copilot-Vision-Request": "true" }) };
}
