import type { TraceAnswer, TraceQuestion } from "../trace/answers/answer.ts";
import type { ToolContext } from "./tool.ts";

/** Asks a run's trace, and has the secrets that it holds masked from then on. */
export async function askTrace(
  run: number,
  question: TraceQuestion,
  context: ToolContext,
): Promise<TraceAnswer> {
  const answer = await context.debugger.tracing.ask(run, question, context.wait.signal);
  for (const secret of answer.secrets) context.secrets.app.learn(secret);
  return answer;
}
