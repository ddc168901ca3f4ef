import { type Bytes, toBytes, toText } from "../../bytes.ts";
import {
  type CallExpression,
  type Expression,
  type MemberExpression,
  rootVariable,
} from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn, entryNamed, leafText, type Value } from "../../php/value.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { type AccessPath, overlaps, pathOfWrite, type SeenWrite } from "./access-path.ts";
import { aliasWrites, alteringCalls } from "./alias-writes.ts";
import { type Body, bodyOf, isAssignment, spans, statementOf } from "./body.ts";
import { coerced } from "./coercion.ts";
import { mayHaveChanged } from "./date-changes.ts";
import { mayWriteGlobal } from "./global-variables.ts";
import { loopTurnedSince } from "./loop-turns.ts";
import { untouchedDefault } from "./parameter-defaults.ts";
import { PartCalls } from "./part-calls.ts";
import { isWriteOf, ownerNamed } from "./static-owners.ts";

/** A value, with the point at which the trace recorded it. */
export interface KnownValue {
  readonly value: Value;
  /** Set for a property that was read from its object's value at this offset, and may be newer. */
  readonly asOf?: number;
}

/** What the parts of one statement were worth, the last time that it ran before the body's point. */
export class Operands {
  readonly body: Body;
  readonly statement: RoutineStatement;
  readonly #trace: Trace;
  readonly #calls: PartCalls;

  /** `pending` is a call of the statement that starts at the body's point. */
  constructor(trace: Trace, body: Body, statement: RoutineStatement, pending?: number) {
    this.#trace = trace;
    this.body = body;
    this.statement = statement;
    this.#calls = new PartCalls(trace, statement, (part) => this.valueOf(part)?.value);
    this.#calls.match(body, pending);
  }

  /** The call that a part made: its own, or that of `__get` or `offsetGet`. */
  callOf(expression: Expression): number | undefined {
    return this.#calls.made.get(expression);
  }

  expressionOf(call: number): CallExpression | undefined {
    const [expression] = [...this.#calls.made].find(([, made]) => made === call) ?? [];
    return expression?.kind === "call" ? expression : undefined;
  }

  valueOf(expression: Expression): KnownValue | undefined {
    const call = this.#calls.made.get(expression);
    const isNew = expression.kind === "call" && expression.name === "__construct";
    const value = this.#calls.passed.get(expression) ??
      (call && !isNew ? this.#trace.result(call) : undefined) ??
      (expression.kind === "literal" ? expression.value : undefined);
    if (value) return { value };
    const path = call ? undefined : this.pathOf(expression);
    return path && this.#valueAt(path);
  }

  pathOf(expression: Expression): AccessPath | undefined {
    if (expression.kind === "variable") {
      const { name, code } = expression;
      const owner = name.startsWith("self::")
        ? ownerNamed(this.#trace, this.body.frame, code)
        : undefined;
      return { root: toBytes(name), keys: [], owner };
    }
    if (expression.kind !== "member" || this.#calls.made.has(expression)) return undefined;
    const above = this.pathOf(expression.of);
    if (above?.root === "$GLOBALS" && above.keys.length === 0) {
      return { root: `$${this.keyOf(expression)}`, keys: [], isGlobal: true };
    }
    return above && { ...above, keys: [...above.keys, this.keyOf(expression)] };
  }

  keyOf({ key }: MemberExpression): Bytes | undefined {
    return key && leafText(this.valueOf(key)?.value);
  }

  /** The assignments that made the value at `path`, latest first, back to one that replaced it all. */
  writesTo(path: AccessPath): SeenWrite[] {
    const writes: SeenWrite[] = [];
    // Twig's loops all name their list `_seq`, and an inner one writes it after this one has read it.
    const isTwigsList = path.root === "$context" && path.keys[0] === "_seq";
    const lastLine = isTwigsList ? this.statement.endLine : Infinity;
    const own = this.body.events.filter(isAssignment).filter(({ line }) => line <= lastLine)
      .filter(({ target }) => toBytes(target).startsWith(path.root))
      .filter((write) =>
        !path.isGlobal || mayWriteGlobal(this.#trace, write, toText(path.root), this.body.routine)
      );
    const all = [...own, ...aliasWrites(this.#trace, this.body, path.root)];
    for (const write of all.sort((a, b) => b.offset - a.offset)) {
      const written = pathOfWrite(write);
      if (!overlaps(written, path) || this.#isOfOwner(path, write) === false) continue;
      writes.push(write);
      const covers = written.keys.every((key, at) => key !== undefined && key === path.keys[at]);
      if (covers && write.operator.startsWith("=")) break;
    }
    return writes;
  }

  /** The `foreach`, `unset`, `extract` or call by reference that may have changed a variable after `write`. */
  alteredBy(root: string, write: SeenWrite | undefined): RoutineStatement | undefined {
    const unseen = alteringCalls(this.#trace, this.body, root);
    const loop = write && loopTurnedSince(this.#trace, this.body, this.statement, root, write);
    return this.body.routine.statements.findLast((other) =>
      other !== this.statement && other.line <= this.statement.line &&
      other.line > ((write?.seenAs ?? write)?.line ?? 0) &&
      (unseen.includes(other) || [
        ...other.alters,
        ...this.#trace.hasAssignments
          ? []
          : other.targets.flatMap((target) => rootVariable(target) ?? []),
      ].some((name) => toBytes(name) === root)) && !this.#isLoopOverNothing(other)
    ) ?? loop;
  }

  /** Its list is a variable that is empty now, and that nothing has written to since the loop. */
  #isLoopOverNothing({ kind, reads: [list], line, parent }: RoutineStatement): boolean {
    if (kind !== "foreach" || list?.kind !== "variable") return false;
    if (this.body.routine.statements.some(({ alters }) => alters.includes(list.name))) return false;
    const [write] = this.writesTo({ root: toBytes(list.name), keys: [] });
    const known = write && (parent || write.line >= line) ? undefined : this.valueOf(list);
    return known?.value.kind === "array" && known.value.size === 0 && known.asOf === undefined;
  }

  /** The statement stands in a `catch` that gave `root` its value. */
  holdsCaught(root: string): boolean {
    const block = this.body.routine.catches.findLast((block) =>
      toBytes(block.variable) === root && spans(block, this.statement.line)
    );
    return block !== undefined &&
      !this.writesTo({ root, keys: [] }).some(({ line }) => spans(block, line));
  }

  parameterPosition(root: string): number {
    return this.body.routine.parameters.findIndex(({ name }) => toBytes(name) === root);
  }

  #isOfOwner({ owner }: AccessPath, write: Assignment): boolean | undefined {
    return owner === undefined || isWriteOf(this.#trace, owner, write, this.body.routine);
  }

  #valueAt(path: AccessPath): KnownValue | undefined {
    const [write] = this.writesTo(path);
    if (this.alteredBy(path.root, write) || this.holdsCaught(path.root)) return undefined;
    if (write && !this.#isOfOwner(path, write)) return undefined;
    const depth = write ? pathOfWrite(write).keys.length : 0;
    let value: Value | undefined;
    if (write) {
      const isWhole = write.operator === "=" && depth <= path.keys.length &&
        !pathOfWrite(write).keys.includes(undefined) && !path.keys.includes(undefined);
      value = isWhole ? parseTracedValue(write.traced) : undefined;
    } else if (this.body.isWhole && !path.isGlobal) {
      const position = this.parameterPosition(path.root);
      const parameter = this.body.routine.parameters[position];
      const given = parameter?.isVariadic === false &&
        this.#trace.argument(this.body.frame, position);
      value = given
        ? coerced(given, parameter.type)
        : untouchedDefault(this.#trace, this.body, toText(path.root));
    }
    let asOf: number | undefined;
    const recordedAt = write?.offset ?? this.#trace.start(this.body.frame);
    // Any method that ran since may have written to `$this`.
    if (path.root === "$this" || path.root.startsWith("self::")) asOf = recordedAt;
    // Any other name for an object may have written to its property.
    if (write?.target.includes("->")) asOf = recordedAt;
    for (const key of path.keys.slice(depth)) {
      if (value?.kind === "object") asOf = recordedAt;
      value = key === undefined ? undefined : entryNamed(entriesIn(value), key)?.value;
    }
    const span = { from: recordedAt, to: this.body.before };
    return value && !mayHaveChanged(this.#trace, value, span) ? { value, asOf } : undefined;
  }
}

/** The operands of the statement that made `call`, just before it did. */
export async function operandsAt(trace: Trace, call: number): Promise<Operands | undefined> {
  const body = await bodyOf(trace, trace.parent(call), trace.start(call));
  const statement = body && statementOf(trace, body.routine, call);
  return body && statement && new Operands(trace, body, statement, call);
}
