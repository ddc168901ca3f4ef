import { Failure } from "../../failure.ts";
import { checkRequest } from "../../host/http.ts";
import type { Settings } from "../../project/workspace.ts";
import { type BreakpointSite, locate } from "../breakpoints/site.ts";
import { type BreakpointSpec, parseBreakpoint, parseLogpoint } from "../breakpoints/spec.ts";
import type { Codebase } from "../../project/codebase.ts";
import { findSubject } from "../collectors/steps/recorder.ts";
import type { Plan } from "./run.ts";
import type { Instrument, Trigger } from "./trigger.ts";
import { tryParsePath } from "../../php/path.ts";

/** They last for one run. */
export interface LaunchOptions {
  readonly breakpoints?: readonly string[];
  readonly log?: readonly string[];
  readonly stopOnEntry?: boolean;
  readonly stopOnException?: boolean | string;
  readonly record?: string;
  readonly others?: boolean;
  readonly instrument?: Instrument;
}

export interface Preparation {
  readonly plan: Plan;
  readonly breakpoints: readonly { spec: BreakpointSpec; site: BreakpointSite }[];
}

/** Checks all that was asked for, before anything is started or let go. */
export async function prepare(
  trigger: Trigger,
  options: LaunchOptions,
  { codebase, settings }: { codebase: Codebase; settings: Settings },
): Promise<Preparation> {
  if (trigger.kind === "request") checkRequest(trigger.request);
  const { stopOnException: exception, record } = options;
  const specs: BreakpointSpec[] = [
    ...(options.breakpoints ?? []).map(parseBreakpoint),
    ...(options.log ?? []).map(parseLogpoint),
    ...exception ? [{ target: exceptionTarget(exception === true ? undefined : exception) }] : [],
  ];
  for (const spec of specs) permit(spec, settings);
  const breakpoints = await Promise.all(
    specs.map(async (spec) => ({ spec, site: await locate(spec.target, codebase) })),
  );
  const plan: Plan = {
    trigger: trigger.kind === "command" ? withFolder(trigger, codebase) : trigger,
    codebase,
    stopOnEntry: options.stopOnEntry ?? false,
    others: options.others ?? false,
    subject: record ? await findSubject(record, codebase) : undefined,
    instrument: options.instrument,
    mayEvaluate: !settings.noEval,
  };
  return { plan, breakpoints };
}

function withFolder(trigger: Extract<Trigger, { kind: "command" }>, { paths }: Codebase): Trigger {
  if (trigger.cwd === undefined) return trigger;
  const inside = paths.resolve(trigger.cwd);
  return { ...trigger, cwd: trigger.onHost ? paths.toHost(inside) ?? inside : inside };
}

export function exceptionTarget(className: string | undefined): BreakpointSpec["target"] {
  const name = className === "*" ? "Throwable" : className?.trim();
  if (name === undefined || /^[\p{L}\d_\\]+$|^(Fatal|Parse) error$/iu.test(name)) {
    return { kind: "exception", className: name };
  }
  throw new Failure(
    `Cannot stop on "${className}": give one class, such as RuntimeException or Throwable.`,
  );
}

/** Under --no-eval, no PHP that the agent wrote may run. */
export function permit(
  { condition, log }: Pick<BreakpointSpec, "condition" | "log">,
  settings: Settings,
): void {
  if (condition && settings.noEval) {
    throw new Failure(
      "Cannot use a condition: --no-eval forbids running PHP of yours. Use hitCount, or log.",
    );
  }
  for (const expression of log?.expressions ?? []) permitExpression(expression, settings);
}

export function permitExpression(expression: string, { noEval }: Settings): void {
  if (noEval && !tryParsePath(expression)) {
    throw new Failure(
      `Cannot evaluate ${expression}: under --no-eval only variable paths work, such as $order->lines[0].`,
    );
  }
}
