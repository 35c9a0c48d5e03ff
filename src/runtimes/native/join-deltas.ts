type Channel = "text" | "reasoning";

/** Passes on the deltas of one network read as one. That is still ahead of whatever awaits the stream. */
export function joinDeltas(pass: (channel: Channel, text: string) => void): (channel: Channel, text: string) => void {
  let held = "";
  let heldOn: Channel = "text";
  const flush = () => {
    const text = held;
    held = "";
    if (text) pass(heldOn, text);
  };
  return (channel, text) => {
    if (channel !== heldOn) flush();
    if (!held) queueMicrotask(flush);
    held += text;
    heldOn = channel;
  };
}
