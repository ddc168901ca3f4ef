/** Gathers the operands of one statement that made a value, and the leads back from them. */

import {
  type ChoiceExpression,
  type Expression,
  type MemberExpression,
  partsOf,
} from "../../php/source/expressions.ts";
import { entryNamed, isCompound, isEmpty, type Value } from "../../php/value.ts";
import type { StatementValues } from "../answers/track.ts";
import { isArithmetic } from "../flow/arithmetic.ts";
import { definitionOf, hasConstDeclaration } from "../flow/constants.ts";
import { Operands } from "../flow/operands.ts";
import { calledName } from "../reader/magic-calls.ts";
import { parseTracedValue } from "../reader/values.ts";
import { leadsOfColumn } from "./columns.ts";
import { channelRead } from "./crossings.ts";
import { leadsOfDeclaration } from "./declarations.ts";
import {
  askedName,
  compactedToFollow,
  type FollowedOperand,
  formattedDay,
  inputsIn,
  inputsOf,
  inputsToFollow,
  isOpaque,
  itemsToFollow,
  namesCase,
  soughtIn,
} from "./followed-operands.ts";
import { isJoin } from "./joined-text.ts";
import { fillingOf, holderWithoutKey, wasFoundUnset, wasLoadedWith } from "./keyed-reads.ts";
import type { Lead, Sought } from "./leads.ts";
import type { Searches } from "./searches.ts";
import { Needle } from "./needle.ts";
import { readChoice } from "./taken-options.ts";
import { skipsCallback } from "./uncalled.ts";
import { leadsOfOwnObject } from "./own-object.ts";
import { SENDS_SQL } from "./queries.ts";
import { writesOfOneObject } from "./same-object.ts";
import { statementValues } from "./statement-values.ts";
import { isTable } from "./tables.ts";
import { isEngineOperand } from "./template-engine.ts";
import { leadsOfProperty, leadsOfVariable, trustedValue } from "./variables.ts";

/** These take the name of the field that they gather from many records. */
const AGGREGATES = /^(sum|avg|average|min|max|pluck|array_column|wp_list_pluck)$/;

export class StatementReading {
  readonly shown = new Map<string, Value>();
  readonly leads: Lead[] = [];
  /** Nothing but variables and calls of project functions was read. */
  isCopy = true;
  /** The item of an array that gave the value. */
  item: Expression | undefined;
  /** Another item has the same key and value. */
  hasTwinItem = false;
  readonly #searches: Searches;
  readonly #operands: Operands;
  readonly #callAsOperator: number | undefined;
  #skippedCallbackOf: string | undefined;

  constructor(searches: Searches, operands: Operands, callAsOperator?: number) {
    this.#searches = searches;
    this.#operands = operands;
    this.#callAsOperator = callAsOperator;
  }

  values(line = this.#operands.statement.line): StatementValues {
    const values = statementValues(this.#searches.trace, this.#operands, this.shown, line);
    return { ...values, skippedCallbackOf: this.#skippedCallbackOf };
  }

  /** Notes the values of a condition's operands, and follows none of them. */
  async addValues(parts: readonly Expression[]): Promise<void> {
    for (const part of parts.filter(({ kind }) => kind !== "literal")) {
      const value = await trustedValue(this.#searches, this.#operands, part);
      if (value && !isOpaque(value)) this.shown.set(part.code, value);
      else if (part.kind !== "member") await this.addValues(partsOf(part));
    }
  }

  /** One of `parts` is the value, or all of them made it. */
  async addAny(parts: readonly Expression[], sought: Sought): Promise<void> {
    const [only] = parts;
    if (only && parts.length === 1) return await this.#add(only, sought);
    await this.#addInputs(parts, sought);
  }

  async #addInputs(
    parts: readonly Expression[],
    sought: Sought,
    whole?: Expression,
  ): Promise<void> {
    const inputs = inputsIn(parts).filter((input) =>
      !isEngineOperand(this.#searches.trace, this.#operands, input)
    );
    await this.#addEach(inputsToFollow(this.#operands, inputs, sought, {
      isJoined: whole !== undefined && isJoin(whole),
      isArithmetic: whole !== undefined && isArithmetic(whole),
    }));
  }

  async #addEach(followed: readonly FollowedOperand[]): Promise<void> {
    for (const { part, sought } of followed) await this.#add(part, sought);
  }

  async #add(part: Expression, sought: Sought): Promise<void> {
    const { trace } = this.#searches;
    const call = this.#operands.callOf(part);
    if (part.kind === "literal") return;
    if (part.kind === "constant") {
      return namesCase(part, sought) ? undefined : await this.#addConstant(part, sought);
    }
    const filling = fillingOf(this.#operands, part);
    if (filling) return await this.#add(filling, sought);
    if (part.kind === "choice") return await this.#addChoice(part, sought);
    if (part.kind === "array") {
      const { item, followed, hasTwin = false } = itemsToFollow(this.#operands, part, sought);
      [this.item, this.hasTwinItem] = [item, hasTwin];
      return await this.#addEach(followed);
    }
    if (part.kind === "call" && part.name === "compact") {
      return await this.#addEach(compactedToFollow(this.#operands, part, sought));
    }
    const callee = call === undefined ? undefined : trace.callee(call);
    const isOperator = !callee || call === this.#callAsOperator ||
      callee.kind === "builtin" && !channelRead(callee) && !SENDS_SQL.test(callee.name) &&
        trace.after(call ?? 0) === (call ?? 0) + 1;
    const isNew = part.kind === "call" && part.name === "__construct";
    if (part.kind === "operation" || (part.kind === "call" && (isOperator || isNew))) {
      await this.#addComputed(part, sought);
    } else await this.#addRead(part, sought);
  }

  /** An operator, a built-in or a constructor, whose value is made of its inputs. */
  async #addComputed(part: Expression, sought: Sought): Promise<void> {
    this.isCopy = false;
    if (await this.#addSameObject(part, sought)) return;
    const column = part.kind === "call" && AGGREGATES.test(part.name)
      ? askedName(this.#operands, part)
      : undefined;
    // These give the field's values as they are, so a write of another value is not it.
    const needle = part.kind === "call" && /pluck|column|min|max/.test(part.name)
      ? sought.needle
      : undefined;
    const writes = column
      ? await leadsOfColumn(this.#searches, this.#operands, column, needle)
      : [];
    this.leads.push(...writes);
    const inputs = inputsOf(this.#operands, part, sought);
    const field = formattedDay(this.#operands, part) ?? sought.field;
    const inInputs = column ? { needle, key: column } : { ...sought, field };
    if (writes.length === 0) await this.#addInputs(inputs, inInputs, part);
  }

  /** A variable, a member, or a call that has a way of its own. */
  async #addRead(part: Expression, sought: Sought): Promise<void> {
    const { trace } = this.#searches;
    const call = this.#operands.callOf(part);
    const value = await trustedValue(this.#searches, this.#operands, part);
    const holding = sought.needle?.find(value);
    if (part.kind === "member" && call === undefined) await this.#addLookup(part, value);
    if (value && ((holding?.keys.length ?? 0) === 0 && !isOpaque(value) || isTable(value))) {
      this.shown.set(part.code, value);
    }
    const next = soughtIn(this.#operands, part, value, sought);
    if (part.kind === "member" && wasLoadedWith(trace, this.#operands, part, next)) {
      this.isCopy = false;
      await this.#add(part.of, { ...next, isAttribute: true });
    } else if (call !== undefined) {
      this.isCopy &&= trace.isProject(call);
      const receiver = part.kind === "call" && part.receiver;
      // An enum's method answers for the case that it was called on.
      if (receiver && this.#operands.valueOf(receiver)?.value.kind === "scalar") {
        await this.addValues([receiver]);
      }
      if (holding && !holding.isInObject && skipsCallback(trace, part, call)) {
        this.#skippedCallbackOf = calledName(trace, call);
      }
      // A library that found nothing under a key that was put together leaves the question what the key was.
      if (part.kind === "call" && !trace.isProject(call) && value && isEmpty(value)) {
        await this.addValues(part.args.filter(({ kind }) => kind === "operation"));
      }
      const holder = holderWithoutKey(trace, this.#operands, part);
      if (holder) {
        this.shown.set(holder.part.code, holder.value);
        await this.#add(holder.part, {});
      }
      this.leads.push({ ...next, kind: "result", call });
    } else if (part.kind === "member" && !this.#operands.pathOf(part)) {
      const name = part.isProperty && value && !isCompound(value) ? next.key : undefined;
      const writes = name ? await leadsOfProperty(this.#searches, this.#operands, name, next) : [];
      this.leads.push(...writes);
      if (writes.length === 0) await this.#add(part.of, next);
    } else {
      this.isCopy &&= part.kind === "variable";
      const mutations = value?.kind === "object" && holding?.keys.length === 1
        ? await leadsOfProperty(this.#searches, this.#operands, holding.keys[0] ?? "", sought)
        : [];
      this.leads.push(
        ...mutations.length > 0
          ? mutations
          : await leadsOfVariable(this.#searches, this.#operands, part, next),
      );
    }
  }

  /** False unless `part` computes with an object's properties, and one object's give its value. */
  async #addSameObject(part: Expression, sought: Sought): Promise<boolean> {
    const writes = await writesOfOneObject(this.#searches, this.#operands, part, sought);
    for (const input of writes ? inputsIn([part]) : []) {
      const assignment = writes?.get(input.code);
      if (!assignment) await this.#add(input, {});
      else {
        const value = parseTracedValue(assignment.traced);
        this.shown.set(input.code, value);
        this.leads.push({ kind: "assignment", assignment, needle: Needle.ofValue(value) });
      }
    }
    return writes !== undefined;
  }

  /** Notes the key of a lookup, and why it found nothing. A key that is missing, or picks from a table, is followed too. */
  async #addLookup(part: MemberExpression, value: Value | undefined): Promise<void> {
    const [key, name] = [part.key, this.#operands.keyOf(part)];
    const holder = value ? undefined : await trustedValue(this.#searches, this.#operands, part.of);
    const isMissing = holder?.kind === "array" && !holder.isSizeUnknown && name !== undefined &&
      !entryNamed(holder.entries, name);
    const chooser = key?.kind === "call" ? this.#operands.callOf(key) : undefined;
    const isPicked = part.of.kind === "constant" ||
      isTable(this.#operands.valueOf(part.of)?.value) ||
      chooser !== undefined && this.#searches.trace.isProject(chooser);
    if (key && (isMissing || isPicked)) await this.#add(key, {});
    else if (key) await this.addValues([key]);
    if (holder && (isMissing || holder.kind === "scalar")) this.shown.set(part.of.code, holder);
    if (isMissing) this.shown.set(part.code, { kind: "scalar", text: "(no such key)" });
    else if (
      !value && name !== undefined && wasFoundUnset(this.#searches.trace, this.#operands, name)
    ) {
      this.shown.set(part.code, { kind: "scalar", text: "(not set)" });
    }
  }

  async #addChoice(choice: ChoiceExpression, sought: Sought): Promise<void> {
    const { trace } = this.#searches;
    this.isCopy = false;
    await this.addValues(choice.tests);
    const { reasons, isByOwnObject, taken, arm } = readChoice(trace, this.#operands, choice, {
      sought,
      isKnown: ({ code }) => this.shown.has(code),
    });
    for (const reason of reasons) await this.#add(reason, {});
    if (isByOwnObject) this.leads.push(...await leadsOfOwnObject(trace, this.#operands.body.frame));
    if (arm) this.item = arm.option;
    for (const code of arm?.otherTests ?? []) this.shown.delete(code);
    for (const option of taken) await this.#add(option, sought);
  }

  async #addConstant(part: Expression & { kind: "constant" }, { needle }: Sought): Promise<void> {
    const { name } = part;
    const { trace } = this.#searches;
    this.isCopy = false;
    const definition = definitionOf(trace, name);
    if (definition && !hasConstDeclaration(trace, name)) {
      const { call, value } = definition;
      this.shown.set(name, value);
      this.leads.push({ kind: "argument", call, position: 1, needle: Needle.ofValue(value) });
      return;
    }
    this.leads.push(...await leadsOfDeclaration(trace, this.#operands.body, part, needle));
  }
}
