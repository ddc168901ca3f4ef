import { type Bytes, toText } from "../bytes.ts";

/** A PHP value, as far as it was read: `size` is the true one, `bytes` and `entries` may be fewer. */
export type Value =
  /**
   * `null`, a boolean, a number, an enum case or a resource, as PHP writes it. A mask is one too,
   * and keeps the `sensitive` value for whoever asks for it by name.
   */
  | {
    readonly kind: "scalar";
    readonly text: string;
    readonly sensitive?: Value;
    /** In a trace: the string that an enum's case stands for. */
    readonly backing?: Bytes;
  }
  | { readonly kind: "unset" }
  | {
    readonly kind: "string";
    readonly bytes: Bytes;
    readonly size: number;
    /** A trace cut it, so `size` is only the least that it can be. */
    readonly isSizeUnknown?: boolean;
    /** The end of a string whose `bytes` stop short of it. */
    readonly tail?: Bytes;
  }
  | Compound;

/** Why an object's entries are not all that it holds. */
export const OMISSIONS = [
  "lazy",
  "simpleXml",
  "tooLarge",
  "computed",
  "unready",
  "hooked",
] as const;
export type Omission = typeof OMISSIONS[number];

export interface Compound {
  readonly kind: "array" | "object";
  /** Empty for an array. */
  readonly className: string;
  readonly size: number;
  readonly entries: readonly Entry[];
  /** An array that contains itself. */
  readonly isRecursion?: boolean;
  /** A trace cut it, so `size` is only the least that it can be. */
  readonly isSizeUnknown?: boolean;
  /** The last entries of an array whose `entries` stop short of them. */
  readonly tail?: readonly Entry[];
  /** Vendor code declares the object's class. */
  readonly isVendor?: boolean;
  /** The parent class whose view the object was read for. It then has all that this view needs. */
  readonly viewClass?: string;
  /** The object as its users think of it. A collection's view is an array with a class. */
  readonly view?: Compound;
  /** In a view: what is said of the object, such as "not loaded". */
  readonly state?: string;
  /** The reading did not go deep enough to tell its state. */
  readonly isStateUnread?: boolean;
  /** In a service's view: the entries whose changes are news. */
  readonly telling?: readonly string[];
  /** In a view: code can read more members than the object stores. */
  readonly hasMagicMembers?: boolean;
  /** In a view: the raw properties that it stands for. */
  readonly sources?: readonly string[];
  readonly omission?: Omission;
}

/**
 * A variable, an element or a property. A static property is named `::$name`, and a parent's
 * private one that another hides `Parent::name`.
 */
export interface Entry {
  readonly name: Bytes;
  readonly value: Value;
  /** In a view: shown only when asked for, or in use. */
  readonly isQuiet?: boolean;
  /** In a view: what a changed attribute was when it was loaded or saved. */
  readonly original?: Value;
  /** In a view: the type that code gets when it reads this attribute, if that is not what is stored. */
  readonly castTo?: string;
}

export const UNSET: Value = { kind: "unset" };

export function isCompound(value: Value): value is Compound {
  return value.kind === "array" || value.kind === "object";
}

/** Null, unset, or a string, array or object with nothing in it. */
export function isEmpty(value: Value): boolean {
  if (value.kind === "scalar") return value.text === "null";
  return value.kind === "unset" || value.size === 0;
}

export function isStatic({ name }: Entry): boolean {
  return name.startsWith("::$");
}

/** The view of an object that has one, or else the value itself. */
export function viewOf(value: Value): Value {
  return isCompound(value) ? value.view ?? value : value;
}

export function textOf(value: Value | undefined): string | undefined {
  return value?.kind === "string" ? toText(value.bytes) : undefined;
}

/** A string's bytes, or a scalar as PHP writes it. */
export function leafText(value: Value | undefined): Bytes | undefined {
  if (value?.kind === "string") return value.bytes;
  return value?.kind === "scalar" ? value.text : undefined;
}

export function entriesIn(value: Value | undefined): readonly Entry[] {
  return value && isCompound(value) ? value.entries : [];
}

export function entryNamed(entries: readonly Entry[], name: Bytes): Entry | undefined {
  return entries.find((entry) => entry.name === name);
}

export type Attempt = { readonly value: Value } | { readonly error: string };

export interface Evaluation {
  readonly value: Value;
  readonly error: string | undefined;
  /** The error is that the code does not compile, so none of it ran. */
  readonly isMalformed: boolean;
  readonly warning: string | undefined;
  readonly output: string;
}

const reacting = new WeakMap<Value, boolean>();

/** Whether a value holds an object that Xdebug would change by opening it. */
export function holdsReactingObject(value: Value): boolean {
  if (!isCompound(value)) return false;
  const holds = reacting.get(value) ?? reactsWithin(value);
  reacting.set(value, holds);
  return holds;
}

function reactsWithin(value: Value): boolean {
  return isCompound(value) && (value.omission === "lazy" || value.omission === "simpleXml" ||
    value.entries.some((entry) => reactsWithin(entry.value)));
}

/** A variable's value after an assignment, with what PHP warned of on the way. */
export interface Written extends Pick<Evaluation, "value" | "warning"> {
  /** No property of that name holds it afterwards, so `value` is only what the setter was given. */
  readonly isUnconfirmed: boolean;
}
