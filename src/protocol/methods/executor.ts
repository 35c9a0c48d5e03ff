import * as v from "valibot";
import {
  ExecutorOptions,
  type ExecutorReport,
  type ExecutorRuntime,
  type RuntimeHealth,
  type RuntimeModels,
} from "../executor";
import { returns } from "./method";

const runtime = v.picklist(["bamboo", "claude", "codex"]);
const options = v.optional(ExecutorOptions, {});
const detach = v.optional(v.boolean(), false);
const report = returns<ExecutorReport>();

/** Those named `executor.host.*` are served only by the process that hosts an executor session, and act on that one. */
export const executorMethods = {
  "executor.doctor": {
    description: "Whether a runtime can run tasks here, and what it lacks. No model is called",
    params: v.object({ runtime, options }),
    result: returns<RuntimeHealth>(),
    readOnly: true,
  },
  "executor.models": {
    description: "The models that a runtime offers",
    params: v.object({ runtime }),
    result: returns<RuntimeModels>(),
    readOnly: true,
  },
  "executor.choose": {
    description: "The runtime for a new task with these options",
    params: v.object({ options }),
    result: returns<ExecutorRuntime>(),
    readOnly: true,
  },
  "executor.host.turn": {
    description: "Give the hosted session a task, and wait until it ends or asks",
    params: v.object({ action: v.picklist(["exec", "resume"]), task: v.string(), options, detach }),
    result: report,
  },
  "executor.host.answer": {
    description: "Answer the hosted session's next question, by the numbers of options or in words",
    params: v.object({ choice: v.optional(v.string()), text: v.optional(v.string()), options, detach }),
    result: report,
  },
  "executor.host.wait": {
    description: "Wait until the hosted session's turn ends or asks",
    params: v.object({ options }),
    result: report,
    readOnly: true,
  },
  "executor.host.status": {
    description: "The hosted session as it is now",
    params: v.object({}),
    result: report,
    readOnly: true,
  },
  "executor.host.halt": {
    description: "End the hosted session's turn, leaving it idle or stopped",
    params: v.object({ as: v.picklist(["idle", "stopped"]) }),
    result: report,
  },
  "executor.host.configure": {
    description: "Set the model, effort and generation parameters of the hosted session's next turns",
    params: v.object({ options }),
    result: report,
  },
};
