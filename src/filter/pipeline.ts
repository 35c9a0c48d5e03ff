import { anyOf, type Filter } from "./definition";
import { countFilled, isBlank, joinLines, splitLines, type Stage, type Tally, without } from "./stage";

/** How long a filter may take over one output. */
const PATIENCE_MS = 2000;

/** The eight stages of one filter. It throws if the filter's patterns take too long. */
export class Pipeline implements Stage {
  /** Once ended: the text that stands for the whole output, from `match_output` or `on_empty`. */
  message?: string;
  private readonly matched = new Set<string>();
  private tail: string[] = [];
  private readonly counts = { selected: 0, between: 0, shown: 0, overflow: 0 };
  private filled = false;
  private spentMs = 0;

  constructor(
    private readonly filter: Filter,
    private readonly tally: Tally,
  ) {}

  push(lines: string[]): string[] {
    const { filter } = this;
    const started = performance.now();
    const keepTime = (at: number): void => {
      if (at % 16 === 0 && this.spentMs + performance.now() - started > PATIENCE_MS) throw new Error("it is too slow");
    };
    const watch = filter.source === "built-in" ? undefined : keepTime;
    if (filter.strip_ansi) lines = lines.map((line) => Bun.stripANSI(line));
    for (const { pattern, replacement } of filter.replace) {
      const regex = filter.pattern(pattern);
      lines = lines.map((line, at) => (watch?.(at), regex.replaceAll(line, replacement)));
    }
    const whole = filter.match_output.length ? lines.join("\n") : "";
    for (const source of filter.match_output.flatMap((rule) => [rule.pattern, rule.unless])) {
      if (source && filter.pattern(source).test(whole)) this.matched.add(source);
      watch?.(0);
    }
    const keeps = filter.keep_lines_matching.length > 0;
    const sources = keeps ? filter.keep_lines_matching : filter.strip_lines_matching;
    // RE2 refuses a group name that is used twice, so only the built-ins' lists are joined.
    const selectors = (watch || !sources.length ? sources : [anyOf(sources)]).map(filter.pattern);
    lines = without(
      lines,
      this.tally,
      (line, at) => (watch?.(at), selectors.some((each) => each.test(line)) !== keeps),
    );
    if (filter.truncate_lines_at) lines = lines.map((line) => this.truncate(line));
    this.spentMs += performance.now() - started;
    return this.limit(this.keepEnds(lines));
  }

  end(): string[] {
    const { filter, counts } = this;
    const rtk = filter.dialect === "rtk";
    const mark = (count: number, ours: string, theirs: string): string[] =>
      count ? [rtk ? `... (${count} lines ${theirs})` : `… [${count} ${ours} lines omitted]`] : [];
    const rest = this.limit([...mark(counts.between, filter.head_lines ? "more" : "earlier", "omitted"), ...this.tail]);
    const rule = filter.match_output.find(
      ({ pattern, unless }) => this.matched.has(pattern) && !(unless && this.matched.has(unless)),
    );
    this.message = rule?.message ?? (this.filled ? undefined : filter.on_empty);
    return [...rest, ...mark(counts.overflow, "more", "truncated")];
  }

  private truncate(line: string): string {
    const { truncate_lines_at: most, dialect } = this.filter;
    const characters = line.length > most ? Array.from(line.slice(0, 2 * most + 2)) : [];
    if (characters.length <= most) return line;
    const [room, mark] = dialect === "rtk" ? [Math.max(0, most - 3), "..."] : [most, "…"];
    return characters.slice(0, room).join("") + mark;
  }

  private keepEnds(lines: string[]): string[] {
    const { head_lines: head, tail_lines: tail } = this.filter;
    if (!head && !tail) return lines;
    const room = Math.max(0, head - this.counts.selected);
    this.counts.selected += lines.length;
    this.tail = this.tail.concat(lines.slice(room));
    const gone = this.tail.splice(0, Math.max(0, this.tail.length - tail));
    this.counts.between += gone.length;
    this.tally.omitted += countFilled(gone);
    return lines.slice(0, room);
  }

  private limit(lines: string[]): string[] {
    const gone = this.filter.max_lines ? lines.splice(this.filter.max_lines - this.counts.shown) : [];
    this.counts.shown += lines.length;
    this.counts.overflow += gone.length;
    this.tally.omitted += countFilled(gone);
    this.filled ||= !lines.every(isBlank);
    return lines;
  }
}

/** One filter alone on a whole text, as its inline tests run it. */
export function runFilter(filter: Filter, text: string): string {
  const pipeline = new Pipeline(filter, { omitted: 0 });
  const lines = pipeline.push(splitLines(text.replaceAll("\r\n", "\n"))).concat(pipeline.end());
  return pipeline.message ?? joinLines(lines);
}
