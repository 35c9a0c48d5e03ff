import { BUILT_INS } from "./builtins";
import { type Speaker, speakersOf } from "./command";
import type { Filter } from "./definition";
import { type Parser, PARSERS } from "./parsers";
import { locationIn } from "./signs";

/** How much of each end of an output is searched for the signs of a tool. */
const SAMPLE_CHARS = 2500;

/** What becomes of one output. */
export type Plan =
  /** `byLook`: nothing in the command asked for data, but its output looks like some. */
  | { kind: "verbatim"; byLook?: true }
  | { kind: "listing"; line: string }
  /** A user's filter has the output to itself. */
  | { kind: "custom"; filter: Filter }
  /** Parsers, then built-in filters, then the general compressor. */
  | { kind: "log"; parsers: Parser[]; filters: Filter[] };

export const GENERAL: Plan = { kind: "log", parsers: [], filters: [] };

/** These run whatever a project tells them to. */
const TASK_RUNNER =
  /^(?:npm|pnpm|yarn|bun run|deno task|g?make|just|task|tox|nox|rake|turbo|nx|cmake|ninja|meson)(?: |$)/;

const LOG_ROW = /^(?:ok|\?|FAIL)\s|:\d\d,\d{3} |\s(?:INFO|DEBUG)\s/;

/** JSON, XML, a diff or rows of separated values, whoever printed them. */
function isData(text: string): boolean {
  const body = text.replace(/^(?:\s*[>$] .*\n)*\s*/, "");
  if (/^(?:<\?xml|<!doctype|<html|diff --git |--- \S.*\n\+\+\+ |\[\s*[[{"]|\{\s*")/i.test(body.slice(0, 1000)))
    return !/^\{.*"(?:level|severity)":/.test(body.slice(0, 300));
  const rows = body.split("\n").slice(0, -1);
  if (rows.length < 3 || LOG_ROW.test(rows[0]!) || locationIn(rows[0]!)) return false;
  return [/,(?! )/, /\t/].some((separator) => {
    const width = rows[0]!.split(separator).length;
    return width > 1 && rows.every((row) => row.split(separator).length >= width);
  });
}

const claims = (filter: Filter, command: string): boolean => filter.pattern(filter.match_command).test(command);
const recognises = (filter: Filter, sample: string): boolean =>
  !!filter.match_content && filter.pattern(filter.match_content).test(sample);

/** A filter for one command of several must not eat the others' output, unless it was written for the whole script. */
function customFor(filters: Filter[], script: string, speakers: Speaker[], sample: string): Filter | undefined {
  const alone = speakers.length <= 1 && !speakers[0]?.transformed;
  return filters.find((filter) => {
    const named = speakers.filter(({ line, written }) => claims(filter, line) || claims(filter, written));
    if (!named.length)
      return claims(filter, script) || (alone && speakers[0]?.kind === "log" && recognises(filter, sample));
    return named.length === speakers.length && !named.some((speaker) => speaker.transformed);
  });
}

/** Decides from the command and from the output, or its first block, with colours removed. */
export function planFor(script: string, text: string, userFilters: Filter[]): Plan {
  const speakers = speakersOf(script);
  const sample = text.length > 2 * SAMPLE_CHARS ? `${text.slice(0, SAMPLE_CHARS)}\n${text.slice(-SAMPLE_CHARS)}` : text;
  const direct = speakers.filter((speaker) => !speaker.transformed);
  const parsersOf = ({ line }: Speaker): Parser[] => PARSERS.filter((parser) => parser.command.test(line));
  const isLog = (speaker: Speaker): boolean =>
    speaker.kind === "log" || (!speaker.transformed && parsersOf(speaker).some((parser) => parser.json?.test(sample)));

  const isTaken = direct.some(({ line }) => PARSERS.some((parser) => parser.exclusive?.test(line)));
  const filter = !isTaken && customFor(userFilters, script, speakers, sample);
  if (filter) return { kind: "custom", filter };
  if (speakers.length && speakers.every((speaker) => speaker.kind === "listing"))
    return { kind: "listing", line: speakers.map((speaker) => speaker.line).join("\n") };
  if (!speakers.every(isLog)) return { kind: "verbatim" };
  if (isData(text.slice(0, SAMPLE_CHARS)) && !PARSERS.some((parser) => parser.json?.test(sample)))
    return { kind: "verbatim", byLook: true };

  const named = {
    parsers: direct.flatMap(parsersOf),
    filters: BUILT_INS.filter((each) => direct.some(({ line }) => claims(each, line))),
  };
  const isKnown = (speaker: Speaker): boolean =>
    TASK_RUNNER.test(speaker.line) ||
    !!parsersOf(speaker).length ||
    named.filters.some((each) => claims(each, speaker.line));
  // Nothing tells which lines are a stranger's, so only what suits any output is done.
  if (speakers.length > 1 && !speakers.every(isKnown)) return GENERAL;
  return {
    kind: "log",
    parsers: PARSERS.filter(
      (each) => named.parsers.includes(each) || each.content.test(sample) || each.json?.test(sample),
    ),
    filters: BUILT_INS.filter((each) => named.filters.includes(each) || recognises(each, sample)),
  };
}
