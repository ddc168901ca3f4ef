/** How much a call tells. A story that is cut keeps the heaviest. */

import { textOf, type Value } from "../../php/value.ts";
import type { StagePatterns } from "../../project/stages.ts";
import type { TracedCall } from "../answers/calls.ts";
import { signatureOf } from "../reader/call-index.ts";
import { leadingCall } from "../reader/describe.ts";
import { isCommonHelper, isModelUpkeep, projectCallsBelow } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { firingThatCalled } from "./hook-names.ts";

/** The part of the run in which a call was made, and how many project calls deep it is in that. */
export interface StoryStage {
  /** "work" is a controller, a route, a command, or what decided the response's status. */
  readonly kind: "startUp" | "middleware" | "other" | "template" | "work";
  readonly depth: number;
}

export const FIRST_STAGE: StoryStage = { kind: "other", depth: 0 };

/** A write to the database tells about as much as a controller's own call with plain values. */
export const WEIGHT_OF_WRITE = 8;

/** A check that refused tells as much as a call that threw. */
export const WEIGHT_OF_REFUSAL = 12;

/** What a published plugin or theme does tells less than what the user's own code does. */
export const PUBLISHED_SHARE = 0.2;

/** A constructor, a voter or a resolver that is asked whether it applies, and an extension's lists. */
const WIRING = /::(supports\w*|__construct|get(Filters|Functions|SubscribedEvents))$/;
const SETS_STATUS = /^(header|http_response_code|setstatuscode|withstatus)$/;
const MAX_STATUS_CALLS = 200;

/** The calls that redirect, or that give the response a status of 300 or more. */
export function statusCalls(trace: Trace): number[] {
  const calls = trace.callsOf(({ name, shortName }) =>
    SETS_STATUS.test(shortName) || trace.frameworks.redirects.includes(name)
  );
  return [...calls.take(MAX_STATUS_CALLS)]
    .filter((call) => {
      if (trace.frameworks.redirects.includes(trace.callee(call).name)) return true;
      const value = trace.argument(call, 0);
      const text = value?.kind === "scalar" ? value.text : textOf(value);
      return /^(location:|(HTTP\S+ )?[345]\d\d\b)/i.test(text ?? "");
    });
}

export function stageOf(
  trace: Trace,
  { call, hook }: { call: TracedCall; hook: string | undefined },
  above: StoryStage,
  statusSetters: readonly number[],
): StoryStage {
  const { number, isFile } = call;
  const is = (role: keyof StagePatterns, frame: number): boolean =>
    trace.frameworks.stages.some((patterns) =>
      patterns[role].test(signatureOf(trace.callee(frame)))
    );
  const deeper = { kind: above.kind, depth: above.depth + 1 };
  const isLoading = above.kind === "other" && !call.isAborted &&
    trace.stack(number).some((frame) => is("loads", frame));
  const makesKernel = call.result?.kind === "object" && call.result.className.endsWith("\\Kernel");
  const isUpkeep = isModelUpkeep(trace, number) || onlyWires(trace, call) ||
    above.kind !== "template" && isLibrarysGetter(trace, call);
  if (isLoading || makesKernel || isUpkeep) {
    return { kind: "startUp", depth: 0 };
  }
  if (isFile && above.kind !== "startUp") {
    return above.kind === "template" ? deeper : { kind: "template", depth: 0 };
  }
  if (above.kind === "work" || above.kind === "startUp") return deeper;
  if (is("startsWork", trace.parent(number)) || is("isWork", number)) {
    return { kind: "work", depth: 0 };
  }
  const isDeciding = call.isAborted || statusSetters.some((each) => trace.contains(number, each));
  // A middleware lies around all that follows it, whoever decided the status.
  const isMiddleware = hook === "middleware" ||
    call.args.some((value) => value.kind === "object" && value.className === "Closure");
  if (isDeciding && !isMiddleware) return { kind: "work", depth: 0 };
  if (above.kind === "template") return deeper;
  return hook === "middleware" ? { kind: "middleware", depth: 0 } : hook ? FIRST_STAGE : deeper;
}

/** A library made a service of other services, or asked one for its callbacks. */
function onlyWires(trace: Trace, { number, name, args }: TracedCall): boolean {
  return WIRING.test(name) && !name.includes("::supports") && !trace.isFromProject(number) &&
    args.every(({ kind }) => kind === "object") &&
    projectCallsBelow(trace, number).next().done === true;
}

/** A form, a serializer or an ORM read a field, or asked how a relation is declared. */
function isLibrarysGetter(trace: Trace, { number, name, args, result }: TracedCall): boolean {
  if (args.length > 0) return false;
  return result?.kind === "object" && result.className.includes("\\Relations\\") ||
    /::get[A-Z]/.test(name) && !trace.isFromProject(number) && trace.after(number) === number + 1;
}

/** A form tries the getters of a new object, and takes one that throws for an empty field. */
export function isProbedGetter(trace: Trace, call: TracedCall): boolean {
  const asker = leadingCall(trace, call.number);
  return call.hasThrown === true && isLibrarysGetter(trace, call) && asker > 0 &&
    trace.result(asker)?.kind !== "unset";
}

/** It is much the same in every run: start-up, wiring, or a middleware's inner helper. */
export function isRoutine({ name, isAborted }: TracedCall, { kind, depth }: StoryStage): boolean {
  return !isAborted &&
    (kind === "startUp" || kind === "middleware" && depth > 2 || WIRING.test(name));
}

export function weightOf(call: TracedCall, stage: StoryStage): number {
  const own = weightOfValues(call);
  if (call.isAborted) return own + 6;
  if (isRoutine(call, stage)) return own / 4;
  if (stage.kind === "work") return own + Math.max(3, 7 - 1.5 * stage.depth);
  return stage.kind === "template" ? own + Math.max(0, 2 - stage.depth / 2) : own;
}

/** A helper that many call tells little. A listener of the project's own event is where its work goes on. */
export function shareOfCall(trace: Trace, call: number): number {
  if (trace.result(call)?.kind === "unset") return 1;
  const firing = firingThatCalled(trace, call);
  if (!firing) return isCommonHelper(trace, call) ? 0.4 : 1;
  return trace.isFromProject(firing.call) && firing.dispatcher.kind !== "filter" ? 1.5 : 1;
}

/** Plain values tell most, and objects that are only wired together least. */
function weightOfValues({ name, args, result, isAborted, isFile }: TracedCall): number {
  if (isAborted) return 6;
  if (isFile) return 2;
  const tells = (value: Value | undefined): number =>
    !value || value.kind === "object" || isBlank(value) ? 0 : value.kind === "array" ? 0.7 : 1;
  const given = Math.max(0, ...args.map(tells));
  // A getter repeats what its object holds.
  const isGetter = args.length === 0 && /::((get|is)[A-Z_]|(label|name)$)/.test(name);
  return given + (isGetter ? 1 : 2) * tells(result) + (result ? 0.5 : 0);
}

function isBlank(value: Value): boolean {
  return value.kind === "scalar"
    ? value.text === "null"
    : value.kind === "string" && value.size === 0;
}
