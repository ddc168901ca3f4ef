/** Ways of losing a text that change no traced value. */

import type { SilentLoss } from "../answers/track.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { untracedWriteAfter } from "../flow/untraced-writes.ts";
import { describeCall, describeWrite } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import type { HeldRow } from "./leads.ts";
import type { Needle } from "./needle.ts";

const WRITES_EXAMINED = 3;
const OPENS_SESSION = "session_start";
const SESSION_CALLS = /^session_(start|write_close|commit|abort|destroy)$/;
const DISCARDS_OUTPUT = /^ob_(end_)?clean$/;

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
    const loss = unsavedSession(trace, write);
    if (loss) return loss;
    const overwrite = await untracedWriteAfter(trace, write);
    if (overwrite?.isReadLater || overwrite?.isReference) return { kind: "overwrite", overwrite };
  }
  const discard = isEchoed &&
    trace.callsOf(({ name }) => DISCARDS_OUTPUT.test(name)).find((call) =>
      trace.isFromProject(call)
    );
  return discard ? { kind: "discard", call: describeCall(trace, discard) } : undefined;
}

function unsavedSession(trace: Trace, write: Assignment): SilentLoss | undefined {
  if (pathOfWrite(write).root !== "$_SESSION") return undefined;
  const latest = [...trace.callsOf(({ name }) => SESSION_CALLS.test(name))]
    .findLast((call) => trace.start(call) < write.offset);
  if (latest && trace.callee(latest).name === OPENS_SESSION) return undefined;
  const closedBy = latest ? describeCall(trace, latest) : undefined;
  return { kind: "session", write: describeWrite(trace, write), closedBy };
}
