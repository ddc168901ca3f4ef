import type { TracedWrite } from "../answers/calls.ts";
import { isAssignment } from "../flow/body.ts";
import { describeWrite } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";

const MAX_EFFECTS = 2;
const MAX_EVENTS_READ = 100;

/** A project function that gives no result is called for what it changes. */
function isCommand(trace: Trace, call: number): boolean {
  const { kind, shortName } = trace.callee(call);
  return kind === "function" && shortName !== "__construct" && trace.isProject(call) &&
    trace.tracedResult(call) === undefined;
}

/** The last properties that a command wrote, itself or by the commands that it called directly. */
export function effectsOf(trace: Trace, call: number): TracedWrite[] {
  const writesIn = (frame: number, levels: number): Assignment[] =>
    levels === 0 || !isCommand(trace, frame)
      ? []
      : [...trace.body(frame).take(MAX_EVENTS_READ)].flatMap((event) =>
        isAssignment(event)
          ? /->|::/.test(event.target) ? [event] : []
          : writesIn(event, levels - 1)
      );
  const latest = new Map(writesIn(call, 2).map((write) => [write.target, write]));
  return [...latest.values()].slice(-MAX_EFFECTS).map((write) => describeWrite(trace, write));
}
