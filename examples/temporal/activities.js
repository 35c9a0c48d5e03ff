import { execFile } from "node:child_process";
import { ApplicationFailure, Context } from "@temporalio/activity";

const PANDO = process.env.PANDO ?? "pando";
const HEARTBEAT_MS = 1000;

/** Runs a verb and returns its JSON reply, which a failure has too. */
function pando(verb, { workspace, session }, flags = [], stdin = "") {
  const args = [verb, "--json", `--cd=${workspace}`, ...(session ? [`--session=${session}`] : []), ...flags];
  return new Promise((resolve, reject) => {
    const child = execFile(PANDO, args, { maxBuffer: 64_000_000 }, (error, stdout) => {
      try {
        resolve(JSON.parse(stdout));
      } catch (cause) {
        reject(error ?? cause);
      }
    });
    child.stdin.on("error", () => {}).end(stdin);
  });
}

/** Changes with every question, also within one request that has several. */
const questionId = ({ request, answered }) => `${request.id}/${answered.length}`;

/** Follows a turn to its end or its next question. The turn is detached, so it outlives a worker that crashes. */
async function follow(job, reply) {
  const activity = Context.current();
  while (reply.state === "running" || reply.state === "timeout") {
    activity.heartbeat(reply.summary.usage);
    // Stopping is the workflow's decision: an attempt is also cancelled when it has merely timed out.
    if (activity.cancellationSignal.aborted) await activity.cancelled;
    reply = await pando("wait", job, [`--timeout-ms=${HEARTBEAT_MS}`]);
  }
  const { state, summary, pending_user_input: pending, error } = reply;
  if (state === "completed") return { state, result: summary.last_agent_message, changedFiles: summary.changed_files };
  if (state === "waiting_for_user") {
    const options = pending.options.map(({ label }) => label);
    return { state, question: { id: questionId(pending), text: pending.question, options } };
  }
  // A reply without a record is a refusal to start. Neither that nor a spent budget is cured by trying again.
  const nonRetryable = state === "blocked" || !reply.record;
  throw ApplicationFailure.create({ type: state, message: error?.message ?? state, nonRetryable });
}

/**
 * Brings a session to its result or its next question, from whatever state an earlier attempt left it in. The task is
 * given once: a retry joins a turn that still runs, and resumes one that failed or was killed.
 */
export async function advance(job, answer) {
  const { bamboo = [], claude = [], codex = [] } = await pando("list", { workspace: job.workspace });
  const flags = [...(job.flags ?? []), "--detach", "-"];
  if (![...bamboo, ...claude, ...codex].some(({ session }) => session === job.session))
    return follow(job, await pando("run", job, flags, job.task));

  let reply = await pando("status", job);
  if (reply.state === "waiting_for_user" && answer?.id === questionId(reply.pending_user_input)) {
    const given = answer.choice === undefined ? `--text=${answer.text}` : `--choice=${answer.choice}`;
    const answered = await pando("answer", job, [given, "--detach"]);
    // An answer that is refused, such as a number with no option, leaves the question open.
    if (answered.record) reply = answered;
  } else if (["failed", "stopped", "idle"].includes(reply.state)) {
    reply = await pando("resume", job, flags, "You were cut off. Check what is done already, and finish the task.");
  }
  return follow(job, reply);
}

export async function stop(job) {
  await pando("stop", job);
}
