/** A small seeded generator (mulberry32), so that a property test fails the same way each time. */
export function seeded(seed: number) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  const pick = <T>(items: readonly T[]): T => items[below(items.length)]!;
  const text = (pieces: readonly string[], most: number) =>
    Array.from({ length: below(most + 1) }, () => pick(pieces)).join("");
  return { next, below, pick, text };
}
