/** An output buffer keeps what is echoed, as for a section or a slot, and other code has to print it. */

import type { SilentLoss } from "../answers/track.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { readsOutputBuffer } from "./crossings.ts";
import { codeAt } from "./literals.ts";

const OPENS = "ob_start";
const CLOSES = /^ob_(get|end)_(clean|flush)$/;
const DISCARDS = /^ob_(end_)?clean$/;

/** A call that read, emptied or closed the buffer which the call `openedBy` had begun. */
interface BufferUse {
  readonly call: number;
  readonly openedBy: number;
  /** An earlier call had read that buffer. */
  readonly wasRead: boolean;
}

/** The project line that opened the buffer which the call `read` took its text from. */
export function captureEndedBy(trace: Trace, read: number): SilentLoss | undefined {
  const opener = leadingCall(
    trace,
    bufferUses(trace).find(({ call }) => call === read)?.openedBy ?? 0,
  );
  if (opener === 0) return undefined;
  const place = trace.site(opener);
  return { kind: "captured", place, code: codeAt(trace, place) };
}

/** The first project call that threw a buffer away. One that was read is handed on, as a Twig macro's is. */
export function discardOfUnread(trace: Trace): number | undefined {
  return bufferUses(trace).find(({ call, wasRead }) =>
    DISCARDS.test(trace.callee(call).name) && trace.isFromProject(call) && !wasRead
  )?.call;
}

function* bufferUses(trace: Trace): Generator<BufferUse> {
  const open: Omit<BufferUse, "call">[] = [];
  for (
    const call of trace.callsOf(({ kind, name }) => kind === "builtin" && name.startsWith("ob_"))
  ) {
    const callee = trace.callee(call);
    // PHP's own `output_buffering` opens one without a call.
    const buffer = open.at(-1) ?? { openedBy: 0, wasRead: false };
    if (callee.name === OPENS) open.push({ openedBy: call, wasRead: false });
    else yield { call, ...buffer };
    if (CLOSES.test(callee.name)) open.pop();
    else if (readsOutputBuffer(callee)) open.splice(-1, 1, { ...buffer, wasRead: true });
  }
}
