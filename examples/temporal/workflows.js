import {
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  isCancellation,
  proxyActivities,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";

const { advance, stop } = proxyActivities({
  startToCloseTimeout: "2 hours",
  heartbeatTimeout: "10 seconds",
  retry: { initialInterval: "1 second", maximumAttempts: 5 },
});

/** Runs `tasks`, each `{name, workspace, task, flags?}`, side by side. Returns each one's outcome by its name. */
export async function fanOut(tasks) {
  const questions = new Map();
  const answers = new Map();
  setHandler(defineQuery("questions"), () => Object.fromEntries(questions));
  setHandler(defineSignal("answer"), ({ name, choice, text = "" }) => {
    if (questions.has(name)) answers.set(name, { id: questions.get(name).id, choice, text });
    questions.delete(name);
  });

  async function work({ name, ...task }, index) {
    // The session's name is the same in every attempt, which is what lets a retry find it.
    const job = { ...task, session: `${workflowInfo().firstExecutionRunId}-${index}` };
    try {
      let outcome = await advance(job);
      while (outcome.question) {
        answers.delete(name);
        questions.set(name, outcome.question);
        await condition(() => answers.has(name));
        outcome = await advance(job, answers.get(name));
      }
      return [name, { session: job.session, ...outcome }];
    } catch (error) {
      const { type: state = "failed", message } = error.cause ?? error;
      if (state !== "blocked") await CancellationScope.nonCancellable(() => stop(job));
      if (isCancellation(error)) return [name, { session: job.session, state: "stopped" }];
      return [name, { session: job.session, state, error: message }];
    }
  }

  return Object.fromEntries(await Promise.all(tasks.map(work)));
}
