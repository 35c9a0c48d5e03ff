import { RE2JS } from "re2js";
import { parse, TomlError } from "smol-toml";
import * as v from "valibot";
import { messageOf } from "../protocol/errors";
import { isTable } from "../protocol/settings/shape";
import { type Filter, FilterCases, FilterTable, type Pattern } from "./definition";

/** RE2 takes at worst one step for each character and instruction. This many take about a second. */
const MOST_STEPS = 100_000_000;

export interface ParsedFile {
  /** In order of name. Undefined if the file is not TOML. */
  filters?: Filter[];
  problems: string[];
}

function compile(source: string): Pattern {
  const regex = RE2JS.compile(source);
  const size = regex.programSize();
  const affordable = (text: string): string => {
    if (text.length * size > MOST_STEPS) throw new Error(`the pattern ${source.slice(0, 60)} is too costly`);
    return text;
  };
  return {
    test: (text) => regex.test(affordable(text)),
    replaceAll(text, replacement) {
      if (!regex.test(affordable(text))) return text;
      const matcher = regex.matcher(text);
      const group = (name: string): string => {
        const index = /^\d+$/.test(name) ? Number(name) : regex.namedGroups()[name];
        return index === undefined || index > regex.groupCount() ? "" : (matcher.group(index) ?? "");
      };
      let [result, done] = ["", 0];
      for (const deadline = performance.now() + 1000; matcher.find(); done = matcher.end()) {
        // Each search is linear, but a line can need one for each of its characters.
        if (performance.now() > deadline) throw new Error(`the pattern ${source.slice(0, 60)} is too slow`);
        result += text.slice(done, matcher.start());
        result += replacement.replace(/\$(?:\$|\{(\w+)\}|(\d+|\w+))/g, (_, braced?: string, bare?: string) =>
          (braced ?? bare) ? group((braced ?? bare)!) : "$",
        );
      }
      return result + text.slice(done);
    },
  };
}

function toFilter(
  name: string,
  table: unknown,
  outerTests: unknown,
  origin: Pick<Filter, "source" | "dialect">,
): Filter {
  const checked = <S extends v.GenericSchema>(schema: S, value: unknown): v.InferOutput<S> => {
    const result = v.safeParse(schema, value);
    if (result.success) return result.output;
    const [issue] = result.issues;
    const problem = issue.received === "undefined" ? "it is missing" : issue.message;
    throw new Error([v.getDotPath(issue), problem].filter(Boolean).join(": "));
  };
  const filter = checked(FilterTable, table);
  const compiled = new Map<string, Pattern>();
  const pattern = (source: string): Pattern => compiled.getOrInsertComputed(source, compile);
  const sources = [
    filter.match_command,
    filter.match_content,
    ...filter.replace.map((rule) => rule.pattern),
    ...filter.match_output.flatMap((rule) => [rule.pattern, rule.unless]),
    ...filter.strip_lines_matching,
    ...filter.keep_lines_matching,
  ];
  for (const source of sources) if (source !== undefined) pattern(source);
  return { ...filter, ...origin, name, pattern, tests: [...filter.tests, ...checked(FilterCases, outerTests ?? [])] };
}

/** Reads a user's file, in Pando's dialect or RTK's. A filter that is invalid is left out, and the others load. */
export function parseFilterFile(source: string, text: string): ParsedFile {
  let document: Record<string, unknown>;
  try {
    document = parse(text);
  } catch (error) {
    const where = error instanceof TomlError ? `${source}:${error.line}` : source;
    return { problems: [`${where}: ${messageOf(error).split("\n")[0]}`] };
  }
  const tableAt = (key: string): Record<string, unknown> => (isTable(document[key]) ? document[key] : {});
  const [tables, tests] = [tableAt("filters"), tableAt("tests")];
  const dialect = "schema_version" in document ? "rtk" : "pando";
  const problems = Object.keys(tests)
    .filter((name) => !Object.hasOwn(tables, name))
    .map((name) => `${source}: [[tests.${name}]] has no [filters.${name}]`);
  if (!isTable(document.filters) && Object.keys(document).some((key) => key !== "schema_version"))
    problems.push(`${source}: no [filters.<name>] table was found`);
  const filters = Object.keys(tables)
    .sort()
    .flatMap((name) => {
      try {
        return [toFilter(name, tables[name], Object.hasOwn(tests, name) ? tests[name] : [], { source, dialect })];
      } catch (error) {
        problems.push(`${source}: filter "${name}" is skipped: ${messageOf(error)}`);
        return [];
      }
    });
  return { filters, problems };
}
