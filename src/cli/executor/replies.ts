import { messageOf } from "../../protocol/errors";
import type { ExecutorReport } from "../../protocol/executor";

const GOING_WELL = ["completed", "waiting_for_user", "running"];

function chainOf(error: unknown): string[] {
  const message = messageOf(error).replace(/^executor[\w.]*: options\./, "--");
  return [message, ...(error instanceof Error && error.cause ? chainOf(error.cause) : [])];
}

export function failureEnvelope(error: unknown) {
  const chain = chainOf(error);
  return { ok: false, state: "failed", error: { message: chain[0]!, chain } };
}

/** The keys of every reply about one session. */
export const sessionReply = (action: string, { state, record }: Pick<ExecutorReport, "state" | "record">) => ({
  ok: true,
  runtime: record.runtime,
  action,
  session: record.session,
  state,
  driver: record.driver,
  record,
});

/** All that is known of the last turn. */
export function fullReply(action: string, report: ExecutorReport) {
  const { state: _, record, error, ...rest } = report;
  return {
    ...sessionReply(action, report),
    error: error && { ...error, chain: [error.message] },
    ...rest,
    artifacts: record.artifacts,
  };
}

/** The reply of a command that drives a turn or waits for it. It is `ok` only if the turn has not ended badly. */
export function turnReply(action: string, report: ExecutorReport) {
  const { state, error, record } = report;
  // These repeat the record, and only `status` has them.
  const { run, artifacts, metadata, final_audit, ...summary } = report.summary;
  const ok = GOING_WELL.includes(state);
  const wait = {
    ok,
    status: state,
    elapsed_ms: summary.duration_ms,
    completion_source: state === "completed" ? "stop_hook" : undefined,
    error: error?.message,
  };
  return {
    ...fullReply(action, report),
    ok,
    summary,
    visible_tail: undefined,
    ...(record.runtime === "claude" && { marker: null, wait }),
  };
}
