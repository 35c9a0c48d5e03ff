const FEWEST_STEPS = 20;
const LABEL = /^\W*(?:\S+ )?(?:test|check|task|case|spec|scenario)\b/i;
const TIMING = / +[[(]?[\d.]+ ?[mµn]?s[\])]?$/;

/** A label and an ending, with the name between them left out: `Running check … fine`. */
function frameOf(line: string): string {
  const label = line.length < 300 && LABEL.exec(line)?.[0];
  if (!label) return "";
  const ending = line.trimEnd().replace(TIMING, "").split(" ").at(-1)!;
  return `${label}\n${ending}`.replace(/\d+/g, "0").replace(/(\W)\1+/g, "$1");
}

/** The lines that announce tests or tasks with free names, in the frame that most of them have. */
export function findSteps(lines: string[]): number[] {
  const frames = Map.groupBy(lines.keys(), (at) => frameOf(lines[at]!));
  frames.delete("");
  const [usual = [], ...others] = [...frames.values()].sort((a, b) => b.length - a.length);
  return usual.length >= Math.max(FEWEST_STEPS, others.flat().length) ? usual : [];
}
