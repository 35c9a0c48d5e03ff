import { messageOf } from "../protocol/errors";
import type { Filter } from "./definition";
import { runFilter } from "./pipeline";

export interface CaseResult {
  filter: string;
  name: string;
  passed: boolean;
  got: string;
  want: string;
}

const trimmed = (text: string): string => text.replaceAll("\r\n", "\n").replace(/\n+$/, "");

export const runInlineTests = (filters: Filter[]): CaseResult[] =>
  filters.flatMap((filter) =>
    filter.tests.map(({ name, input, expected }) => {
      const result = { filter: filter.name, name, want: trimmed(expected) };
      try {
        const got = trimmed(runFilter(filter, input));
        return { ...result, got, passed: got === result.want };
      } catch (error) {
        return { ...result, got: `(the filter failed: ${messageOf(error)})`, passed: false };
      }
    }),
  );
