import { type Bytes, toBytes } from "../../bytes.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Assignment } from "../reader/trace.ts";

/** A variable with keys below it. A key that is not known is `undefined`. */
export interface AccessPath {
  readonly root: string;
  readonly keys: readonly (Bytes | undefined)[];
  /** For a static property, whose root is `self::$name`: the class, as the source names it. */
  readonly owner?: string;
  /** It is read through `$GLOBALS`, and is not the function's own variable of that name. */
  readonly isGlobal?: boolean;
}

/** An assignment as one call's body sees it, which may have been made under another name. */
export interface SeenWrite extends Assignment {
  /** What it wrote to by the body's own names, and the body's line that led to it. */
  readonly seenAs?: { readonly path: AccessPath; readonly line: number };
}

export function pathOfWrite({ target, seenAs }: SeenWrite): AccessPath {
  if (seenAs) return seenAs.path;
  const { root, keys } = parseTarget(toBytes(target));
  return { root, keys: keys.map(({ name }) => name) };
}

/** One of the two may lie in the other. */
export function overlaps(a: AccessPath, b: AccessPath): boolean {
  return a.root === b.root &&
    a.keys.every((key, at) => key === undefined || (b.keys[at] ?? key) === key);
}
