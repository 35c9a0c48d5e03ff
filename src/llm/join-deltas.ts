import type { StreamSink } from "./types";

type Pass = StreamSink["delta"];

/** Passes on the deltas of one network read as one. That is still ahead of whatever awaits the stream. */
export function joinDeltas(pass: Pass): { add: Pass; flush(): void } {
  const held: string[] = [];
  let heldOn: Parameters<Pass>[0] = "text";
  const flush = () => {
    if (held.length) pass(heldOn, held.splice(0).join(""));
  };
  const add: Pass = (channel, text) => {
    if (!text) return;
    if (channel !== heldOn) flush();
    if (held.push(text) === 1) queueMicrotask(flush);
    heldOn = channel;
  };
  return { add, flush };
}
