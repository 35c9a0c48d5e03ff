import { cleanOutput } from "./clean";
import { compress, shortenLine } from "./compress";
import { Excerpt } from "./excerpt";
import { groupListing } from "./listing";
import { Pipeline } from "./pipeline";
import type { Plan } from "./plan";
import { countFilled, joinLines, splitLines, type Stage, type Tally } from "./stage";

/** What the model may get of one output. */
export const BOUND = { head: 9000, middle: 6000, tail: 15_000, after: 4 };
/** What the compressor may get. */
const WORKING_SET = { head: 200_000, middle: 400_000, tail: 200_000, after: 40, forms: 100 };

export interface Reduced {
  text: string;
  /** Lines that filters took out. */
  omitted: number;
  /** Characters that did not fit. */
  cut: number;
  /** A filter put its own words in place of the output. */
  isMessage?: boolean;
}

/** Carries out a plan on an output that arrives in blocks of whole lines. */
export class Reduction {
  private readonly tally: Tally = { omitted: 0 };
  private readonly stages: Stage[] = [];
  private readonly custom?: Pipeline;
  private readonly held: Excerpt;
  private filled = 0;

  constructor(readonly plan: Plan) {
    this.held = new Excerpt(plan.kind === "verbatim" ? BOUND : WORKING_SET);
    if (plan.kind === "custom") this.stages = [(this.custom = new Pipeline(plan.filter, this.tally))];
    if (plan.kind !== "log") return;
    this.stages = [
      ...plan.parsers.map((parser) => parser.start(this.tally)),
      { push: (lines) => lines.map(shortenLine) },
      ...plan.filters.map((filter) => new Pipeline(filter, this.tally)),
    ];
  }

  /** Goes on without filters from what `earlier` has made so far. */
  static unfiltered(earlier?: Reduction): Reduction {
    const next = new Reduction({ kind: "verbatim" });
    next.write(earlier?.held.text() ?? "");
    return next;
  }

  write(block: string): void {
    if (this.plan.kind === "verbatim") return this.held.write(block);
    const text = cleanOutput(block);
    const lines = splitLines(this.plan.kind === "log" ? text.replace(/\n{3,}/g, "\n\n") : text);
    if (this.custom) this.filled += countFilled(lines);
    this.held.write(joinLines(this.stages.reduce((rest, stage) => stage.push(rest), lines)));
  }

  finish(failed: boolean): Reduced {
    const { plan, tally, held } = this;
    held.write(
      joinLines(this.stages.reduce((rest: string[], stage) => stage.push(rest).concat(stage.end?.() ?? []), [])),
    );
    if (plan.kind === "verbatim") return { text: held.text(), omitted: 0, cut: held.cut };
    const message = this.custom?.message;
    if (message !== undefined) return { text: joinLines([message]), omitted: this.filled, cut: 0, isMessage: true };
    let lines = splitLines(held.text());
    if (plan.kind === "listing") lines = groupListing(plan.line, lines, tally);
    if (plan.kind === "log") lines = compress(lines, tally, failed);
    const bounded = new Excerpt(BOUND);
    bounded.write(joinLines(lines));
    return { text: bounded.text(), omitted: tally.omitted, cut: held.cut + bounded.cut };
  }
}
