import { type Bytes, toBytes } from "../../bytes.ts";
import {
  type CallExpression,
  type Expression,
  inOrderOfEvaluation,
} from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText, type Value } from "../../php/value.ts";
import { calledName } from "../reader/magic-calls.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue, isWithheld } from "../reader/values.ts";
import { type Body, lineOfEvent, spans } from "./body.ts";

const READERS = new Set(["__get", "offsetget"]);

/** A trace gives a call only its line. This tells which part of the statement there made it. */
export class PartCalls {
  readonly made: Map<Expression, number> = new Map();
  /** The values that those calls got for their arguments. */
  readonly passed: Map<Expression, Value> = new Map();
  readonly #trace: Trace;
  readonly #statement: RoutineStatement;
  readonly #valueOf: (part: Expression) => Value | undefined;
  /** The functions that the statement calls by name. */
  readonly #named: ReadonlySet<Bytes>;

  /** `valueOf` may use the calls that are matched so far. */
  constructor(
    trace: Trace,
    statement: RoutineStatement,
    valueOf: (part: Expression) => Value | undefined,
  ) {
    this.#trace = trace;
    this.#statement = statement;
    this.#valueOf = valueOf;
    this.#named = new Set(
      statement.reads.flatMap(inOrderOfEvaluation).flatMap((part) =>
        part.kind === "call" ? toBytes(part.name) : []
      ),
    );
  }

  /** Matches the statement's last run in `body`. `pending` is a call that starts at the body's point. */
  match(body: Body, pending: number | undefined): void {
    const [trace, statement] = [this.#trace, this.#statement];
    const from = body.events.findLastIndex((event) => !spans(statement, lineOfEvent(trace, event)));
    const autoloaders = autoloadersOf(trace);
    const calls = body.events.slice(from + 1).filter((event) => typeof event === "number")
      .filter((call) => !autoloaders.has(trace.callee(call)));
    let parts = statement.reads.flatMap(inOrderOfEvaluation);
    if (pending !== undefined) {
      const name = calledName(trace, pending);
      const earlier = calls.filter((call) => calledName(trace, call) === name);
      const part = this.#makerOfLast(parts, [...earlier, pending]);
      parts = parts.slice(0, part ? parts.indexOf(part) : parts.length);
      if (part) this.#bind(part, pending);
    }
    let left = calls.slice(-200);
    for (const [index, part] of [...parts.entries()].reverse()) {
      const at = left.findLastIndex((call) => this.#isCallOf(part, call));
      if (at < 0 || this.#yieldsToEarlier(part, parts.slice(0, index), left, at)) continue;
      this.#bind(part, left[at] ?? 0);
      left = left.slice(0, at);
    }
  }

  /** Each call takes the next part that fits it. A loop starts the statement again. */
  #makerOfLast(parts: readonly Expression[], calls: readonly number[]): Expression | undefined {
    let at = -1;
    for (const call of calls) {
      const fitting = parts.flatMap((part, index) => this.#isCallOf(part, call) ? index : []);
      const later = fitting.filter((index) => index > at);
      // Of `$c ? f($a) : f($b)` only one part runs, and the values of its variables tell which.
      const [next, ...others] = later.length > 0 ? later : fitting;
      const agrees = (index = -1): boolean | undefined => this.#argumentsAgree(parts[index], call);
      const isDoubted = others.length > 0 && call === calls.at(-1) && agrees(next) === false;
      at = (isDoubted ? others.find((index) => agrees(index) !== false) : undefined) ?? next ?? -1;
    }
    return parts[at];
  }

  /** A part that did not run must leave the call to its namesake. */
  #yieldsToEarlier(
    part: Expression,
    earlier: readonly Expression[],
    calls: readonly number[],
    at: number,
  ): boolean {
    const call = calls[at] ?? 0;
    const rivals = earlier.filter((other) =>
      other.kind === part.kind && this.#isCallOf(other, call)
    );
    if (rivals.length === 0) return false;
    const didAllRun = calls.filter((other) => this.#isCallOf(part, other)).length > rivals.length;
    // In `$rates[$request['code']]` the one call is that of the key.
    if (part.kind === "member") return !didAllRun && rivals.some((rival) => rival === part.key);
    return !didAllRun && this.#argumentsAgree(part, call) === false &&
      rivals.some((rival) => this.#argumentsAgree(rival, call) !== false);
  }

  /** `undefined` when no argument has a plain value that is known. */
  #argumentsAgree(part: Expression | undefined, call: number): boolean | undefined {
    if (part?.kind !== "call" || !part.isPositional) return undefined;
    const verdicts = part.args.flatMap((argument, position) => {
      const known = leafText(this.#valueOf(argument));
      const traced = this.#trace.argument(call, position);
      const given = isWithheld(traced) ? undefined : leafText(traced);
      return known === undefined || given === undefined ? [] : known === given;
    });
    return verdicts.length === 0 ? undefined : !verdicts.includes(false);
  }

  #isCallOf(part: Expression, call: number): boolean {
    const { name, shortName, kind } = this.#trace.callee(call);
    if (part.kind === "member") {
      const key = part.key?.kind === "literal" ? leafText(part.key.value) : undefined;
      if (part.isProperty && toBytes(name).endsWith(`::$${key}::get`)) return true;
      if (!READERS.has(shortName) || part.isProperty !== (shortName === "__get")) return false;
      const isOfArray = part.of.kind === "variable" &&
        this.#valueOf(part.of)?.kind === "array";
      return !isOfArray && (key === undefined || key === leafText(this.#trace.argument(call, 0)));
    }
    if (part.kind !== "call") return false;
    // Strict Twig puts a call of a closure that throws beside each variable, and it takes nothing.
    const passesNothing = part.name === "" && part.args.length === 0;
    if (passesNothing && this.#trace.tracedArguments(call).length > 0) return false;
    // PHP compiles `call_user_func` away where no namespace could redefine it.
    const isDynamic = (part.name === "" || part.name.startsWith("call_user_func")) &&
      !this.#named.has(toBytes(shortName));
    if (isDynamic && kind !== "include" && !/load|^__/.test(shortName.replace("__invoke", ""))) {
      return true;
    }
    return toBytes(part.name) === calledName(this.#trace, call) && this.#mayHaveMade(part, call);
  }

  /** Of `get('a') || get('b')` only one may have run, and its texts tell which. */
  #mayHaveMade({ name, args, isPositional }: CallExpression, call: number): boolean {
    if (!isPositional || name !== this.#trace.callee(call).shortName) return true;
    return args.every((argument, position) => {
      if (argument.kind !== "literal" || argument.value?.kind !== "string") return true;
      const given = this.#trace.argument(call, position);
      return given?.kind !== "string" || isCutValue(given) || isWithheld(given) ||
        given.bytes === argument.value.bytes;
    });
  }

  #bind(part: Expression, call: number): void {
    this.made.set(part, call);
    if (part.kind !== "call" || !part.isPositional) return;
    const { shortName } = this.#trace.callee(call);
    if (part.name !== shortName && part.name !== "") return;
    const values = this.#trace.arguments(call);
    for (const [position, argument] of part.args.entries()) {
      const value = values[position];
      if (value && !isWithheld(value)) this.passed.set(argument, value);
    }
  }
}
