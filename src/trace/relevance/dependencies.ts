/** What one run of a statement depended on: its calls, its variables, its conditions and shared state. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { type Expression, inOrderOfEvaluation } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText } from "../../php/value.ts";
import { mayBeCompiled } from "../../project/templates.ts";
import { type Body, isAssignment, lineOfEvent, offsetOfEvent, spans } from "../flow/body.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { oddOneOut } from "../flow/odd-one.ts";
import { leadingCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { BUILDER, type ProjectCalls } from "./project-calls.ts";
import { onlyActsOn, partThatMatters, type StatementPoint } from "./statement-parts.ts";

/** Without a statement it stands for the one at `offset`, or for all that gave the call's outcome. */
export interface WeightedPoint extends StatementPoint {
  readonly weight: number;
  readonly statement?: RoutineStatement;
  /** It was reached from the caller's statement, which has its arguments. */
  readonly isFromAbove?: boolean;
  /** It turned a flag that a later test went by, or called what did. */
  readonly isSwitch?: boolean;
}

const LEAVES = /^(return|continue|break|throw)$/;

/** An assignment also reads the key that it writes to. */
function keyRead(part: Expression): Bytes | undefined {
  const key = part.kind === "member" ? part.key : undefined;
  return key?.kind === "literal" ? leafText(key.value) : undefined;
}

function nameRead(trace: Trace, call: number): Bytes | undefined {
  const isGetter = trace.callee(call).shortName === "__get";
  return isGetter ? leafText(trace.argument(call, 0)) : calledName(trace, call);
}

/** Makes the weights add up to `total`, or to less if they add up to less than `least` now. */
export function scaled(
  points: readonly WeightedPoint[],
  total: number,
  least = 0,
): WeightedPoint[] {
  const sum = Math.max(least, points.reduce((sum, { weight }) => sum + weight, 0));
  return points.map((point) => ({ ...point, weight: point.weight * total / sum }));
}

export class Dependencies {
  /** The parts of the statement that matter. */
  readonly parts: readonly Expression[];
  readonly #trace: Trace;
  readonly #graph: ProjectCalls;
  readonly #body: Body;
  readonly #at: WeightedPoint;
  readonly #statement: RoutineStatement;
  /** The body's events up to the point, and those of them that are the statement's. */
  readonly #earlier: readonly BodyEvent[];
  readonly #own: readonly BodyEvent[];

  constructor(
    trace: Trace,
    graph: ProjectCalls,
    body: Body,
    at: WeightedPoint,
    statement: RoutineStatement,
  ) {
    [this.#trace, this.#graph, this.#body, this.#at] = [trace, graph, body, at];
    this.#statement = statement;
    this.#earlier = body.events.filter((event) => offsetOfEvent(trace, event) <= at.offset);
    const passed = partThatMatters(trace, body, at, statement);
    this.parts = passed ? inOrderOfEvaluation(passed) : partsRead(statement);
    const names = this.parts.map((part) => part.kind === "call" ? part.name : keyRead(part));
    const isRead = (event: BodyEvent): boolean =>
      !passed || !isAssignment(event) && names.includes(nameRead(trace, event));
    this.#own = this.#earlier.filter((event) =>
      spans(statement, lineOfEvent(trace, event)) && isRead(event)
    );
  }

  /** The weights say how much each matters beside the others. */
  all(): WeightedPoint[] {
    const called = [...this.#callees(), ...scaled(this.#settings(), 3, 1)];
    // A compiled template's variables are its engine's, and hold all that the page shows.
    return mayBeCompiled(this.#body.file.path) ? called : [
      ...called,
      ...this.#variables(),
      ...this.#conditions(),
      ...scaled(this.#properties(), 1, 1),
      ...this.#switches(),
      ...scaled(this.#origins(), 2, 1),
    ];
  }

  #here(statement: RoutineStatement, weight: number): WeightedPoint {
    return {
      ...this.#at,
      statement,
      weight,
      isAboutCourse: false,
      isSwitch: false,
      argument: undefined,
      line: undefined,
    };
  }

  /** Of the calls of one function, the odd one or else the last. */
  #callees(): WeightedPoint[] {
    const trace = this.#trace;
    const { offset, isAboutCourse } = this.#at;
    const children = this.#graph.childrenOf(this.#at.call);
    // A call that was still under way gave nothing yet, unless it is the one that ended the run.
    // The callbacks before one that it was about to run did not decide that.
    const mayHaveEnded = isAboutCourse && !children.some((call) => trace.start(call) === offset);
    const made = this.#own.filter((event) => typeof event === "number").filter((call) =>
      (trace.end(call) <= offset + 1 || mayHaveEnded) && leadingCall(trace, call)
    );
    const result = this.#statement.kind === "return" && trace.tracedResult(this.#at.call);
    const calls = children.filter((call) =>
      trace.end(call) <= offset && made.some((event) => trace.contains(event, call))
    );
    const groups = [...Map.groupBy(calls, (call) => trace.callee(call)).values()];
    const points = groups.flatMap((same, index) => {
      const odd = offset >= trace.end(this.#at.call) ? oddOneOut(trace, same) : undefined;
      const call = odd ?? same.at(-1) ?? 0;
      const isEmpty = trace.after(call) === call + 1;
      const [given = "NULL"] = trace.tracedArguments(call);
      // A filter that gives back what it got had less of a say. A scope changes its builder within.
      const isIdle = !trace.isFromProject(call) && !BUILDER.test(given) &&
        (trace.tracedResult(call) ?? "NULL") === given;
      const isLast = index === groups.length - 1;
      const factor = trace.tracedResult(call) === result ? 6 : isLast || odd ? 2 : 1;
      const weight = (isIdle ? 0.1 : isEmpty ? 0.3 : 1) * factor;
      return { call, offset: trace.end(call), weight, isFromAbove: true };
    });
    return scaled(points, 3, 3);
  }

  #variables(): WeightedPoint[] {
    const { routine: { statements, parameters }, frame } = this.#body;
    const { offset, isFromAbove } = this.#at;
    const names = this.parts
      .flatMap((part) => part.kind === "variable" && part.name !== "$this" ? part.name : []);
    return [...new Set(names)].flatMap((name) => {
      const writes = this.#earlier.filter(isAssignment).filter((write) =>
        pathOfWrite(write).root === toBytes(name) && !spans(this.#statement, write.line)
      );
      const whole = writes.findLastIndex(({ target, operator }) =>
        target === name && operator === "="
      );
      const byLine = new Map(writes.slice(Math.max(0, whole)).map((write) => [write.line, write]));
      const isBuilder = BUILDER.test(writes[whole]?.traced ?? "");
      const altering = statements.filter((other) =>
        (other.alters.includes(name) || isBuilder && onlyActsOn(other, name)) &&
        other.line < this.#statement.line && other.line > (writes[whole]?.line ?? 0)
      );
      const position = parameters.findIndex((parameter) => parameter.name === name);
      if (position < 0 && writes.length + altering.length === 0) return this.#sharedWrite(name);
      const argument = { call: frame, position };
      const caller = whole < 0 && position >= 0 && !isFromAbove && this.#graph.callerOf(frame);
      // Through vendor code an argument may come from anywhere, so its value is the better lead.
      // That of an object leads only to its look-up.
      const isObject = this.#trace.tracedArguments(frame)[position]?.startsWith("class ");
      const weight = this.#trace.isFromProject(frame) && !isObject ? 1 : 0.2;
      return scaled(
        [
          ...[...byLine.values()].map((write) => ({
            call: frame,
            offset: offset >= this.#trace.end(frame) ? offset : write.offset,
            statement: statements.find((statement) => spans(statement, write.line)),
            weight: 1,
            isFromAbove,
          })),
          ...altering.map((statement) => this.#here(statement, 1)),
          ...caller ? [{ call: caller, offset: this.#trace.start(frame), weight, argument }] : [],
        ],
        1.5,
        1,
      );
    });
  }

  /** For a `global` or `static` variable, or one that a closure or an included file was given. */
  #sharedWrite(name: string): WeightedPoint[] {
    const { file, routine } = this.#body;
    const isAnywhere = routine.globals.includes(name) || !Number.isFinite(routine.endLine);
    const [write] = (this.#graph.writes.get(toBytes(name)) ?? [])
      .filter((each) => each.offset < this.#at.offset && (isAnywhere || each.file === file.path))
      .sort((a, b) => b.offset - a.offset);
    return write ? [{ call: write.frame, offset: write.offset, weight: 1.5 }] : [];
  }

  /** The condition around it, and the earlier ones that could have kept it from running. */
  #conditions(): WeightedPoint[] {
    const { parent, line } = this.#statement;
    const guards = this.#body.routine.statements.flatMap((other) =>
      LEAVES.test(other.construct) && other.line < line && other.parent &&
        other.parent !== parent && other.parent !== this.#statement
        ? other.parent
        : []
    );
    const { call, isAboutCourse } = this.#at;
    const caller = isAboutCourse && !parent && this.#graph.callerOf(call);
    const factor = isAboutCourse ? 8 : 1;
    return [
      ...parent ? [this.#here(parent, factor * (parent.kind === "foreach" ? 0.5 : 1.5))] : [],
      ...scaled(guards.map((guard) => this.#here(guard, 1)), factor / 2, 2),
      ...caller
        ? [{ call: caller, offset: this.#trace.start(call), weight: 6, isAboutCourse }]
        : [],
    ];
  }

  /** The latest writer of each property that it reads. A write of the call's result comes first. */
  #properties(): WeightedPoint[] {
    const trace = this.#trace;
    const names = this.parts.flatMap((part) =>
      part.kind === "member" && part.isProperty
        ? keyRead(part) ?? []
        : part.kind === "variable" && part.name.startsWith("self::")
        ? part.name.slice("self::$".length)
        : []
    );
    const result = trace.tracedResult(this.#at.call);
    return [...new Set(names)].flatMap((name) => {
      const earlier = (this.#graph.writes.get(name) ?? []).filter(({ offset, traced, frame }) =>
        offset < this.#at.offset &&
        // A constructor that is handed a service only wires it.
        !(traced.startsWith("class ") && trace.callee(frame).shortName === "__construct")
      ).sort((a, b) => b.offset - a.offset);
      const write = earlier.find(({ traced }) => traced === result) ?? earlier[0];
      if (!write) return [];
      const isFromAbove = write.frame === this.#at.call && this.#at.isFromAbove;
      return { call: write.frame, offset: write.offset, weight: 1, isFromAbove };
    });
  }

  /** A flag of the object that it tests, and that an earlier call has turned: why did that call run? */
  #switches(): WeightedPoint[] {
    const trace = this.#trace;
    const tests = this.#statement.kind === "condition"
      ? this.parts
      : this.parts.flatMap((part) =>
        part.kind === "choice" ? part.tests.flatMap(inOrderOfEvaluation) : []
      );
    return tests.flatMap((part) => {
      const name = part.kind === "member" && part.of.code === "$this" ? keyRead(part) : undefined;
      const write = (this.#graph.writes.get(name ?? "") ?? [])
        .filter(({ offset, file }) => offset < this.#at.offset && file === this.#body.file.path)
        .sort((a, b) => b.offset - a.offset)[0];
      const isTurned = write && /^(TRUE|FALSE)$/.test(write.traced) &&
        write.frame !== this.#at.call && trace.isFromProject(write.frame) &&
        trace.callee(write.frame).shortName !== "__construct";
      if (!isTurned) return [];
      const { frame, offset } = write;
      return [
        { call: frame, offset, weight: 2, isSwitch: true },
        { call: trace.parent(frame), offset: trace.start(frame), weight: 2, isSwitch: true },
      ];
    });
  }

  #settings(): WeightedPoint[] {
    return this.#own.slice(-5).flatMap((event) => {
      const isVendor = !isAssignment(event) && !this.#graph.has(event);
      const point = isVendor && this.#graph.settingUsedBy(event);
      return point ? { call: point.call, offset: point.offset, weight: 1 } : [];
    });
  }

  /** Where its values were first seen. This sees through caches, globals and shared objects. */
  #origins(): WeightedPoint[] {
    const trace = this.#trace;
    const { call, isFromAbove } = this.#at;
    const { parts } = this;
    const keys = parts.flatMap((part) => keyRead(part) ?? []);
    const given = trace.tracedArguments(call).filter((_, position) =>
      parts.some(({ code }) => code === this.#body.routine.parameters[position]?.name)
    );
    const got = [
      ...this.#own.slice(-5).map((event) =>
        isAssignment(event) ? event.traced : trace.isProject(event) ? "" : trace.tracedResult(event)
      ),
      this.#statement.kind === "return" ? trace.tracedResult(call) : "",
    ];
    const points = new Map<number, WeightedPoint>();
    for (const [index, traced] of [...given, ...got].entries()) {
      for (const origin of this.#graph.originsOf(traced)) {
        const isCallers = isFromAbove && index < given.length;
        const weight = keys.includes(origin.key ?? "") ? 1 : isCallers ? 0 : origin.weight;
        const isNew = weight > (points.get(origin.offset)?.weight ?? 0);
        // Every record holds some of the settings, such as its connection's name.
        const isSetting = weight < 1 && trace.callee(origin.call).kind !== "function";
        if (isNew && !isSetting && origin.offset < trace.start(call)) {
          points.set(origin.offset, { call: origin.call, offset: origin.offset, weight });
        }
      }
    }
    return [...points.values()];
  }
}
