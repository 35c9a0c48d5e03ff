import { fileURLToPath } from "node:url";
import { NativeConnection, Worker } from "@temporalio/worker";
import * as activities from "./activities.js";

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS ?? "127.0.0.1:7233" }),
  taskQueue: process.env.TASK_QUEUE ?? "pando",
  workflowsPath: fileURLToPath(new URL("workflows.js", import.meta.url)),
  activities,
  maxConcurrentActivityTaskExecutions: Number(process.env.MAX_TASKS ?? 8),
});
await worker.run();
