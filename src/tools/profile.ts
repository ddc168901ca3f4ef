import * as z from "zod";
import type { TriggerSpec } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { resultOfEvent } from "./event-result.ts";
import { text, timeoutMs } from "./fields.ts";
import { requestTrigger } from "./request.ts";
import { buildLaunch, commandLine, lastLaunch } from "./start.ts";
import { defineTool, unlessEvaluating } from "./tool.ts";

export const profile = defineTool({
  name: "profile",
  description:
    "Run the last request or command (or url, or command) and summarise. time: the costliest functions with call " +
    "counts and the project line behind each. calls: the call tree with arguments and results. coverage: the lines that ran.",
  effect: "triggers",
  shape: {
    kind: z.enum(["time", "calls", "coverage"]).optional(),
    url: text.optional(),
    command: commandLine.optional(),
    filter: text.optional().describe("Part of a function name or path"),
    timeoutMs,
  },
  forbidden: unlessEvaluating("command"),
  async run({ kind = "time", url, command, filter }, context) {
    if (url && command) {
      throw new Failure(
        "Cannot profile both url and command. Give one, or neither for the last run's.",
      );
    }
    const given: TriggerSpec | undefined = url
      ? requestTrigger({ url })
      : command
      ? { kind: "command", command }
      : undefined;
    const { wait } = context;
    const last = given
      ? { build: () => Promise.resolve({ trigger: given }), timeoutMs: wait.timeoutMs }
      : lastLaunch(context, "profile");
    const { trigger } = await buildLaunch(last, context);
    const launch = { trigger, profile: { kind, filter }, isUndisturbed: true };
    return await resultOfEvent(await context.debugger.launch(launch, wait), context);
  },
});
