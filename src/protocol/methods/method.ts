import type * as v from "valibot";

export interface Method<Params extends v.GenericSchema = v.GenericSchema, Result = unknown> {
  description: string;
  params: Params;
  /** Carries only a type. Results are plain JSON data. */
  result: Result | undefined;
  /** It changes nothing, so it may be repeated, and REST serves it with GET. */
  readOnly?: boolean;
}

export const returns = <Result>(): Result | undefined => undefined;

export type ResultOf<M extends Method> = Exclude<M["result"], undefined>;
