import * as z from "zod";
import type { Trigger } from "../debugger/launch/trigger.ts";
import { Failure } from "../failure.ts";
import { Profiler } from "../trace/profiler.ts";
import { text, timeoutMs } from "./fields.ts";
import { tell } from "./event-result.ts";
import { commandLine, lastLaunch, requestTrigger, resolveTrigger } from "./start.ts";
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
    const given: Trigger | undefined = url
      ? requestTrigger({ url })
      : command
      ? { kind: "command", command }
      : undefined;
    const { wait } = context;
    const launch = given
      ? { trigger: () => Promise.resolve(given), options: {}, timeoutMs: wait.timeoutMs }
      : lastLaunch(context, "profile");
    const trigger = await resolveTrigger(launch, context);
    const { container, paths } = await context.debugger.codebase();
    const isCommand = trigger.kind === "command" && !trigger.onHost;
    const profiler = new Profiler({ kind, container, paths, filter, isCommand });
    const news = await context.debugger.launch(trigger, { instrument: profiler }, wait);
    context.profiles.add(news.run, profiler);
    return await tell(news, context);
  },
});
