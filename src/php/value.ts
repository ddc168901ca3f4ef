import { type Bytes, toText } from "../bytes.ts";

/** A PHP value, as far as it was read: `size` is the true one, `bytes` and `entries` may be fewer. */
export type Value =
  /**
   * `null`, a boolean, a number, an enum case or a resource, as PHP writes it. A mask is one too,
   * and keeps the `sensitive` value for whoever asks for it by name.
   */
  | { readonly kind: "scalar"; readonly text: string; readonly sensitive?: Value }
  | { readonly kind: "unset" }
  | {
    readonly kind: "string";
    readonly bytes: Bytes;
    readonly size: number;
    /** A trace cut it, so `size` is only the least that it can be. */
    readonly isSizeUnknown?: boolean;
  }
  | Compound;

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
}

/**
 * A variable, an element or a property. A static property is named `::$name`, and a parent's
 * private one that another hides `Parent::name`.
 */
export interface Entry {
  readonly name: Bytes;
  readonly value: Value;
}

export const UNSET: Value = { kind: "unset" };

export function isCompound(value: Value): value is Compound {
  return value.kind === "array" || value.kind === "object";
}

export function textOf(value: Value | undefined): string | undefined {
  return value?.kind === "string" ? toText(value.bytes) : undefined;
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
  readonly warning: string | undefined;
  readonly output: string;
}
