const NEWLINE = 10;

/** Takes bytes in any pieces and gives out whole lines. Returns false once a line has passed `mostBytes`. */
export function lineSplitter(onLine: (line: string) => void, mostBytes = Infinity): (bytes: Uint8Array) => boolean {
  let pieces: Uint8Array[] = [];
  let held = 0;
  return (bytes) => {
    let start = 0;
    for (let end: number; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      if (held + end - start > mostBytes) return false;
      const line = Buffer.concat([...pieces, bytes.subarray(start, end)]).toString();
      [pieces, held] = [[], 0];
      if (line) onLine(line);
    }
    // A copy, since the caller may use its buffer again.
    if (start < bytes.length) pieces.push(new Uint8Array(bytes.subarray(start)));
    return (held += bytes.length - start) <= mostBytes;
  };
}
