/** For APIs in which roles must alternate: joins each run of turns with one role. The given turns are not changed. */
export function alternating<Turn extends { role?: string }>(
  turns: Turn[],
  join: (first: Turn, second: Turn) => Turn,
): Turn[] {
  const joined: Turn[] = [];
  for (const turn of turns) joined.push(joined.at(-1)?.role === turn.role ? join(joined.pop()!, turn) : turn);
  return joined;
}
