import { hasLocation, isError, isPass, isResult, isWarning } from "../signs";
import { isBlank, type Tally } from "../stage";
import { FEWEST_ALIKE, findTemplates } from "./templates";

/** Lines around an error that may be part of its report. */
const NEAR = { before: 3, after: 12 };
const MOST_DETAIL_LINES = 400;
/** Of errors that differ only in their numbers, and have no location or detail. */
const MOST_ALIKE_ERRORS = 40;
const DETAIL = /^(?:\s|[-+<>|?!E](?:\s|$)|[-+]\S|@@|\d+ *\|)/;

type Role = "blank" | "pass" | "error" | "kept" | "warning" | "plain";

function roleOf(line: string): Role {
  if (isBlank(line)) return "blank";
  if (isPass(line)) return "pass";
  if (isError(line)) return "error";
  if (isResult(line) || hasLocation(line) || line.includes("\n") || line.startsWith("[… ")) return "kept";
  return isWarning(line) ? "warning" : "plain";
}

/** For each line: whether it continues an error (indented, a diff, quoted source), or else stands near one. */
function zonesOf(lines: string[], roles: Role[]): ("detail" | "near" | undefined)[] {
  const zones = new Array<"detail" | "near" | undefined>(lines.length);
  let [detail, near] = [0, 0];
  for (const [at, role] of roles.entries()) {
    if (role === "error") {
      [detail, near] = [MOST_DETAIL_LINES, NEAR.after];
      for (let before = Math.max(0, at - NEAR.before); before < at; before++) zones[before] ??= "near";
    } else if (role === "pass") detail = near = 0;
    else if (near > 0 && detail > 0 && (role === "blank" || DETAIL.test(lines[at]!))) {
      detail--;
      zones[at] = "detail";
    } else if (near-- > 0) zones[at] = "near";
  }
  return zones;
}

function routineLines(lines: string[], roles: Role[]): Set<number> {
  const having = (...wanted: Role[]): number[] => roles.flatMap((role, at) => (wanted.includes(role) ? at : []));
  const [errors, passes] = [having("error"), having("pass")];
  const zones = zonesOf(lines, roles);
  const routine = new Set(passes.length >= FEWEST_ALIKE ? passes.slice(1) : []);

  for (const { members, odd } of findTemplates(lines, having("plain", "warning"))) {
    // A form that shows up only around errors is how this program reports them.
    const isBackground = members.filter((at) => !zones[at]).length >= FEWEST_ALIKE - 1;
    const loose = isBackground ? members : members.filter((at) => zones[at] !== "detail");
    if (!isBackground && loose.length < 12 + 4 * errors.length) continue;
    const shown = roles[members[0]!] === "warning" ? 3 : 1;
    // The step before an error may be the one that it came from.
    for (const at of loose.slice(shown)) if (!odd.has(at) && roles[at + 1] !== "error") routine.add(at);
  }

  const bare = errors.filter((at) => zones[at + 1] !== "detail" && !hasLocation(lines[at]!));
  for (const alike of Map.groupBy(bare, (at) => lines[at]!.replace(/\d+/g, "")).values())
    for (const at of alike.slice(MOST_ALIKE_ERRORS, -1)) routine.add(at);
  for (const at of errors) if (lines[at] === lines[at - 1] && lines[at] === lines[at + 1]) routine.add(at);

  // How far it got.
  routine.delete(roles.findLastIndex((role) => role !== "blank"));
  return routine;
}

/** Puts a count in place of each stretch of passed tests, progress and lines of a recurring form. */
export function foldRoutine(lines: string[], tally: Tally): string[] {
  const roles = lines.map(roleOf);
  const routine = routineLines(lines, roles);
  const result: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    let [last, count, size] = [at, 0, 0];
    for (let next = at; routine.has(next) || (count && roles[next] === "blank"); next++) {
      if (routine.has(next)) [last, count, size] = [next, count + 1, size + lines[next]!.length];
    }
    if (size < 40) result.push(...lines.slice(at, last + 1));
    else {
      result.push(`[+${count} similar]`);
      tally.omitted += count;
    }
    at = last;
  }
  return result;
}
