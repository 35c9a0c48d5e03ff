import type { EventOf } from "../../protocol/events";
import type { CallPart } from "../../protocol/parts";

/** A step that fails is a loop sooner than one that succeeds, which may be waiting for something. */
const FAILING = { warn: 3, stop: 5 };
const SUCCEEDING = { warn: 10, stop: 20 };

/** Notices a model that makes the same calls and gets the same results, step after step. */
export function repeatGuard(): (calls: CallPart[], results: EventOf<"tool.finished">[]) => "warn" | "stop" | undefined {
  let last: number | bigint | undefined;
  let count = 0;
  return (calls, results) => {
    // Each run of a long command saves its output under a new name.
    const texts = results.map(({ text }) => text.replace(/\b\w+\.log\b/g, ""));
    const step = Bun.hash(JSON.stringify([calls.map(({ name, input }) => [name, input]), texts]));
    count = step === last ? count + 1 : 1;
    last = step;
    const { warn, stop } = results.some(({ status }) => status !== "ok") ? FAILING : SUCCEEDING;
    return count >= stop ? "stop" : count === warn ? "warn" : undefined;
  };
}
