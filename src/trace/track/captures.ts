/** A section, a slot or a stack keeps what a template echoes, and another template has to print it. */

import type { SilentLoss } from "../answers/track.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt } from "./literals.ts";

const OPENS = "ob_start";
const CLOSES = /^ob_(get|end)_(clean|flush)$/;

/** The project line that opened the buffer which the call `read` took its text from. */
export function captureEndedBy(trace: Trace, read: number): SilentLoss | undefined {
  const open: number[] = [];
  const calls = trace.callsOf(({ name }) => name === OPENS || CLOSES.test(name), {
    from: 1,
    to: read,
  });
  for (const call of calls) {
    if (trace.callee(call).name === OPENS) open.push(call);
    else open.pop();
  }
  const opener = leadingCall(trace, open.at(-1) ?? 0);
  if (opener === 0) return undefined;
  const place = trace.site(opener);
  return { kind: "captured", place, code: codeAt(trace, place) };
}
