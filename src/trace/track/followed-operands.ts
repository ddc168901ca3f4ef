/** Chooses the operands of an expression through which a sought value may have come. */

import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { outputArguments } from "../../php/source/by-reference.ts";
import { type Expression, itemsIn, partsOf } from "../../php/source/expressions.ts";
import { entriesIn, entryNamed, isCompound, leafText, type Value } from "../../php/value.ts";
import { isDate } from "../flow/date-changes.ts";
import type { Operands } from "../flow/operands.ts";
import { fieldOf, fieldOfFormatted, type ReadField } from "./fields.ts";
import { impliedNumber } from "./implied-number.ts";
import { isJoin, joinedPiecesOf } from "./joined-text.ts";
import type { Sought } from "./leads.ts";
import { Needle } from "./needle.ts";
import { shareIn } from "./resemblance.ts";

/** An operand, and what to look for in it. */
export interface FollowedOperand {
  readonly part: Expression;
  readonly sought: Sought;
}

/** A date is one value, as a number is. Any other object says little in a row. */
export function isOpaque(value: Value | undefined): boolean {
  return value?.kind === "object" && !isDate(value);
}

export function holds(operands: Operands, part: Expression, { needle }: Sought): boolean {
  return needle?.find(operands.valueOf(part)?.value) !== undefined;
}

/** The part spells out the enum's case that is sought. */
export function namesCase(part: Expression, { needle }: Sought): boolean {
  return part.kind === "constant" && needle?.isSpelled === false &&
    needle.text.endsWith(`::${toBytes(part.name)}`);
}

/** The name by which a part asks for its value, as in `$row['qty']` and `config('shop.vat')`. */
export function askedName(operands: Operands, part: Expression): Bytes | undefined {
  if (part.kind === "member") return operands.keyOf(part);
  const named = part.kind === "call" &&
    part.args.find((argument) => operands.valueOf(argument)?.value.kind === "string");
  return named ? /(?:^|\.)([\w-]+)$/.exec(textOf(operands, named) ?? "")?.[1] : undefined;
}

/** For a date's `format`: the day that its result names. */
export function formattedDay(operands: Operands, part: Expression): ReadField | undefined {
  const [format] = part.kind === "call" && part.name === "format" ? part.args : [];
  const [letters, text] = [format && textOf(operands, format), textOf(operands, part)];
  return letters && text ? fieldOfFormatted(letters, text) : undefined;
}

/** What went into an operator or a built-in. Of a join, only what the user's text may take in. */
export function inputsOf(operands: Operands, part: Expression, sought: Sought): Expression[] {
  const inputs = partsOf(part).filter((input) => !outputArguments(part).includes(input));
  const isSpread = isJoin(part) && sought.needle?.isSpelled &&
    !inputsIn(inputs).some((input) => holds(operands, input, sought));
  return isSpread && sought.needle ? joinedPiecesOf(inputs, sought.needle.text) : inputs;
}

/** The parts, each operation among them replaced by its operands. */
export function inputsIn(parts: readonly Expression[]): Expression[] {
  return parts.flatMap((part) => part.kind === "operation" ? inputsIn(part.operands) : [part]);
}

/** Of an array literal, the item with the sought key, or else those that have the value. */
export function itemsToFollow(
  operands: Operands,
  array: Expression & { kind: "array" },
  sought: Sought,
): { item: Expression | undefined; followed: FollowedOperand[]; hasTwin?: boolean } {
  const items = itemsIn(array);
  const under = (name: Bytes | undefined, among: typeof array.items): Expression[] =>
    among.flatMap(({ key, value }) =>
      key && name !== undefined && textOf(operands, key) === name ? value : []
    );
  const inParent = under(sought.key, under(sought.parentKey, items).flatMap(itemsIn));
  const named = inParent.length > 0 ? inParent : under(sought.key, items);
  const [item = named[0], twin] = named.filter((value) => holds(operands, value, sought));
  if (item) {
    const followed = [{ part: item, sought: { ...sought, key: undefined, parentKey: undefined } }];
    return { item, followed, hasTwin: twin !== undefined };
  }
  const [parent] = under(sought.parentKey, array.items);
  if (parent && parent.kind !== "array") {
    return {
      item: parent,
      followed: [{ part: parent, sought: { ...sought, parentKey: undefined } }],
    };
  }
  // An item whose value is computed has no row, and is known by its position in a list.
  const isList = array.items.every(({ key, isSpread }) => !key && !isSpread);
  const placed = isList && /^\d+$/.test(sought.key ?? "") && array.items[Number(sought.key)]?.value;
  if (placed && placed.kind === "operation") {
    return { item: placed, followed: [{ part: placed, sought: { ...sought, key: undefined } }] };
  }
  const holders = items.map(({ value }) => value).filter((value) => holds(operands, value, sought));
  const open = array.items.filter(({ value }) => !operands.valueOf(value));
  // Beside items that are known and lack the value, a spread list has it.
  const isInSpread = holds(operands, array, sought) && open.length > 0 &&
    open.every(({ isSpread }) => isSpread);
  // The key may be that of a property or an element of one of the items.
  const parts = holders.length > 0
    ? holders
    : (isInSpread ? open : array.items).map(({ value }) => value);
  return { item: holders[0], followed: parts.map((part) => ({ part, sought })) };
}

/** What to look for behind a part that was read, and had `value` if that is known. */
export function soughtIn(
  operands: Operands,
  part: Expression,
  value: Value | undefined,
  sought: Sought,
): Sought {
  const mayContain = !value || isCompound(value);
  // Twig's names for a loop's state are no keys of the application's.
  const name = /^\$context\['_\w+'\]$/.test(part.code) ? undefined : askedName(operands, part);
  const key = (mayContain ? sought.key : undefined) ?? name;
  const needle = mayContain || sought.needle?.find(value) ? sought.needle : undefined;
  return {
    needle: needle?.under(key) ?? Needle.ofValue(value, key),
    key,
    parentKey: (key === sought.key ? sought.parentKey : undefined) ??
      parentKeyOf(operands, part, key),
    isInput: !value && sought.isInput,
    isAttribute: mayContain && sought.isAttribute,
    field: (mayContain ? sought.field : undefined) ?? fieldOf(name, value),
  };
}

/** The key above `key`, which is that of `part` itself or of an entry in it. */
function parentKeyOf(
  operands: Operands,
  part: Expression,
  key: Bytes | undefined,
): Bytes | undefined {
  if (part.kind !== "member") return undefined;
  if (operands.keyOf(part) !== key) return operands.keyOf(part);
  return part.of.kind === "member" ? operands.keyOf(part.of) : undefined;
}

/** The variables that a call of `compact` names. */
export function compactedToFollow(
  operands: Operands,
  { args, line }: Expression & { kind: "call" },
  sought: Sought,
): FollowedOperand[] {
  const names = args.flatMap((argument) => textOf(operands, argument) ?? []);
  const variables = names.map((name): Expression => {
    const code = `$${toText(name)}`;
    return { kind: "variable", name: code, code, line };
  });
  const meant = variables[names.indexOf(sought.key ?? "")] ??
    variables.find((variable) => holds(operands, variable, sought));
  return (meant ? [meant] : variables).map((part) => ({ part, sought }));
}

/** The inputs of an operator or a built-in. Only those that the value is in, if any. */
export function inputsToFollow(
  operands: Operands,
  inputs: readonly Expression[],
  sought: Sought,
  { isJoined, isArithmetic }: Readonly<Record<"isJoined" | "isArithmetic", boolean>>,
): FollowedOperand[] {
  const holders = inputs.filter((input) => holds(operands, input, sought));
  // Of arrays that were merged, the one that has the value under its key is sure too.
  const isUnderKey = (holder: Expression): boolean => {
    const value = operands.valueOf(holder)?.value;
    return value?.kind === "array" && sought.key !== undefined &&
      sought.needle?.find(entryNamed(value.entries, sought.key)?.value)?.keys.length === 0;
  };
  const areSure = sought.needle?.isDistinctive || isJoined || holders.every(isUnderKey);
  // What a value on the way lacks is often an operand that was empty.
  const isMissing = (input: Expression): boolean =>
    isJoined && !sought.needle?.isSpelled && input.kind !== "literal" &&
    textOf(operands, input) === "";
  if (holders.length > 0 && areSure) {
    return inputs.flatMap((part) =>
      holders.includes(part) ? { part, sought } : isMissing(part) ? { part, sought: {} } : []
    );
  }
  // Of arrays that were joined, one has the key above the sought one.
  const [parent, otherParent] = inputs.filter((input) =>
    sought.parentKey !== undefined &&
    entryNamed(entriesIn(operands.valueOf(input)?.value), sought.parentKey)
  );
  if (parent && !otherParent) return [{ part: parent, sought }];
  const wanted = sought.needle?.text ?? "";
  const [only, other] = inputs.filter(({ kind }) => kind !== "literal");
  // A number that was printed beside words is the one part that is no literal.
  if (
    isJoined && only && !other && /^-?[\d.]+$/.test(wanted) && !operands.valueOf(only) &&
    inputs.every((input) => input === only || !/\d/.test(input.code))
  ) {
    return [{ part: only, sought }];
  }
  const isPart = (input: Expression): boolean | undefined => {
    const value = operands.valueOf(input)?.value;
    if (input.kind === "literal" || value?.kind !== "string") return undefined;
    return wanted.includes(value.bytes) || shareIn(wanted, value.bytes) > 0.4;
  };
  const hasParts = inputs.some(isPart);
  // A `+` also joins arrays, but not an array and a number.
  const mayBeUnion = !isArithmetic ||
    inputs.every((input) => operands.valueOf(input)?.value.kind !== "scalar");
  const namesKey = (input: Expression): boolean =>
    input.kind === "array" &&
    input.items.some(({ key }) => key && textOf(operands, key) === sought.key);
  return inputs.filter((each) => !hasParts || isPart(each) !== false).flatMap((part) => {
    const value = operands.valueOf(part)?.value;
    const isContainer = mayBeUnion && sought.key !== undefined && (!value || isCompound(value));
    if (isContainer && inputs.length > 1 && lacksKey(value, sought) && inputs.some(namesKey)) {
      return [];
    }
    // An object that a method is called on is seldom what the result is made of.
    if (isOpaque(value) && !isContainer && inputs.length > 1) return [];
    const implied = value ? undefined : impliedNumber(part, operands);
    if (implied) return { part, sought: { needle: Needle.ofValue(implied) } };
    if (isContainer) return { part, sought: { ...sought, isFirst: false, isInput: true } };
    return { part, sought: { field: !value || isCompound(value) ? sought.field : undefined } };
  });
}

function lacksKey(value: Value | undefined, { key = "" }: Sought): boolean {
  return value?.kind === "array" && !value.isSizeUnknown && !entryNamed(value.entries, key);
}

function textOf(operands: Operands, part: Expression): Bytes | undefined {
  const value = operands.valueOf(part)?.value;
  return value && leafText(value);
}
