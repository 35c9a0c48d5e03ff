import type { SessionEvent } from "../protocol/events";

/**
 * Which events are part of the conversation now, given its rewinds. A rewind may go to a point that an earlier one
 * left out, so the answer comes from walking the jumps backwards.
 */
export function inForce(rewinds: readonly { seq: number; to: number }[]): (seq: number) => boolean {
  const gaps: { seq: number; to: number }[] = [];
  let position = Infinity;
  for (const rewind of rewinds.toReversed()) {
    if (rewind.seq > position) continue;
    gaps.push(rewind);
    position = rewind.to;
  }
  return (seq) => !gaps.some((gap) => seq > gap.to && seq <= gap.seq);
}

export function eventsInForce(events: readonly SessionEvent[]): SessionEvent[] {
  const counts = inForce(events.filter((event) => event.type === "rewound"));
  return events.filter((event) => counts(event.seq));
}
