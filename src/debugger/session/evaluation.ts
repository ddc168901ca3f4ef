import { type Bytes, toText } from "../../bytes.ts";
import { Failure } from "../../failure.ts";
import type { View } from "../../php/page.ts";
import { CODE } from "../../php/readers.ts";
import { LOCALS, PhpCode, toPhp } from "../../php/snippet.ts";
import { type Evaluation, UNSET } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import { type FrameAccess, inFrame } from "./call-stack.ts";
import type { SessionContext } from "./context.ts";
import { preludeOf } from "./values/agent-code.ts";
import { planFor } from "./values/plans.ts";

/** Xdebug evaluates only an expression, so a `try` in the frame itself takes a nested `eval`. */
const IN_PLACE = `eval(${
  toPhp(
    "try{\\XdbgCode::keep(eval(\\XdbgCode::$source));}" +
      "catch(\\Throwable $__xdbg){\\XdbgCode::fail($__xdbg);unset($__xdbg);}",
  )
})`;

const HAS_RETURNED = "\\XdbgCode::$result";
/** After a fatal error, calling any PHP code can hang the process, so only built-ins clear up. */
const GIVE_UP = "[\\restore_error_handler(),\\XdbgOutput::$isOwnBuffer&&\\ob_end_clean()]";

interface EvaluationReply {
  readonly value?: Bytes;
  readonly error?: Bytes;
  readonly isSyntax?: boolean;
  readonly warning: Bytes | null;
  readonly output: Bytes;
}

/** Runs the agent's code once, in one frame, as if it stood at `place`. */
export async function evaluateOnce(
  text: string,
  { frame, place, view }: { frame: FrameAccess; place: Place; view: View },
  { engine, code: agentCode, values }: SessionContext,
): Promise<Evaluation> {
  const code = await agentCode.check(text, place, "once");
  if ("error" in code) {
    return { value: UNSET, error: code.error, isMalformed: true, warning: undefined, output: "" };
  }
  const run = frame.takesNestedEval
    ? IN_PLACE
    : `\\extract(${CODE.bareCall("evaluateOnCopies", LOCALS, code.named)})`;
  const finish = CODE.call("give", new PhpCode(CODE.bareCall("finish", planFor(view))));
  engine.declare(CODE);
  values.prepare();
  // The three leave in one write, so that PHP is put back as it was even if we die meanwhile.
  const [, , reply] = await Promise.all([
    engine.evaluate(CODE.bareCall("begin", preludeOf(code) + code.body)),
    frame.depth > 0
      ? engine.assign("\\XdbgGuard::$result", inFrame(frame, run), frame.depth)
      : engine.evaluate(run),
    engine.call<EvaluationReply>({ ...finish, code: `${HAS_RETURNED}?${finish.code}:${GIVE_UP}` }),
  ]);
  if (reply?.value === undefined && reply?.error === undefined) {
    agentCode.harmedAt ??= place;
    throw new Failure(
      "Cannot evaluate that: it called exit or raised a fatal error, so this PHP process may " +
        "now crash or end with another code. Use rerun for a clean one.",
    );
  }
  return {
    value: reply.value === undefined ? UNSET : values.decode(reply.value),
    error: reply.error && toText(reply.error),
    isMalformed: reply.isSyntax ?? false,
    warning: reply.warning ? toText(reply.warning) : undefined,
    output: toText(reply.output),
  };
}
