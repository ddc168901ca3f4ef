/** Ways of losing a text that change no traced value. */

import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { SilentLoss } from "../answers/track.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { bodyOf, statementOf } from "../flow/body.ts";
import { unrunStatements } from "../flow/unrun.ts";
import { untracedWriteAfter } from "../flow/untraced-writes.ts";
import { describeCall, describeWrite } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { discardOfUnread } from "./captures.ts";
import type { HeldRow } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { listerWithout } from "./omissions.ts";
import { pitfallOf } from "./pitfalls.ts";

const WRITES_EXAMINED = 3;
const OPENS_SESSION = "session_start";
const SESSION_CALLS = /^session_(start|write_close|commit|abort|destroy)$/;

/** `rows` hold a text that came out nowhere. `isEchoed`: the source has it as a literal in no value. */
export async function silentLossOf(
  trace: Trace,
  needle: Needle,
  rows: readonly HeldRow[],
  { isEchoed }: { isEchoed: boolean },
): Promise<SilentLoss | undefined> {
  const refused = trace.refusedWrites.findLast(({ traced }) => needle.findTraced(traced));
  if (refused) return { kind: "refused", write: describeWrite(trace, refused) };
  const writes = rows.filter(({ kind, call }) => kind === "assignment" && trace.isProject(call))
    .slice(-WRITES_EXAMINED).reverse().map(({ offset, call }) => trace.assignment(offset, call));
  for (const write of writes) {
    const loss = unsavedSession(trace, write) ?? await lossInSameCall(trace, needle, write);
    if (loss) return loss;
    const overwrite = await untracedWriteAfter(trace, write);
    if (overwrite?.isReadLater || overwrite?.isReference) return { kind: "overwrite", overwrite };
  }
  const lister = listerWithout(trace, needle, rows);
  if (lister) return { kind: "unlisted", call: describeCall(trace, lister) };
  const discard = isEchoed && discardOfUnread(trace);
  return discard ? { kind: "discard", call: describeCall(trace, discard) } : undefined;
}

async function lossInSameCall(
  trace: Trace,
  needle: Needle,
  write: Assignment,
): Promise<SilentLoss | undefined> {
  const body = await bodyOf(trace, write.frame);
  const statement = body && statementOf(trace, body.routine, write);
  if (!body || !statement || trace.home(write.frame)?.compiled) return undefined;
  const describe = ({ line, code }: RoutineStatement): { place: Place; code: string } => ({
    place: trace.place(body.file.path, line),
    code,
  });
  const pitfall = pitfallOf(trace, body, statement);
  if (pitfall?.kind === "copy" && pitfall.of === "loop") {
    return { kind: "copy", ...describe(statement) };
  }
  const [field] = needle.findTraced(write.traced)?.keys ?? [];
  const unrun = unrunStatements(trace, body);
  const takesField = (target: Expression): boolean =>
    target.kind === "member" && target.of.code === statement.targets[0]?.code &&
    (target.key?.kind !== "literal" || leafText(target.key.value) === field);
  const unset = field !== undefined &&
    body.routine.statements.find((later) =>
      later.kind === "unset" && later.line > statement.line && !unrun.has(later) &&
      later.targets.some(takesField)
    );
  return unset ? { kind: "unset", ...describe(unset) } : undefined;
}

function unsavedSession(trace: Trace, write: Assignment): SilentLoss | undefined {
  if (pathOfWrite(write).root !== "$_SESSION") return undefined;
  const latest = [...trace.callsOf(({ name }) => SESSION_CALLS.test(name))]
    .findLast((call) => trace.start(call) < write.offset);
  if (latest && trace.callee(latest).name === OPENS_SESSION) return undefined;
  const closedBy = latest ? describeCall(trace, latest) : undefined;
  return { kind: "session", write: describeWrite(trace, write), closedBy };
}
