import { type Bytes, toText } from "../../../bytes.ts";
import type { Engine, EngineScope, Shape } from "../../../dbgp/engine.ts";
import { isIdentifier } from "../../../php/path.ts";
import { type Entry, isCompound, type Value } from "../../../php/value.ts";
import { MAX_SNAPSHOT_DEPTH } from "../../api.ts";

/**
 * A deep read of a service container can stall PHP for minutes. So we read shallowly, work out from
 * the reported sizes what one more level would cost, and go on only while that fits a budget.
 */
export const FIRST_SHAPE: Shape = { depth: 2, children: 50, bytes: 1024 };
const WIDE_CHILDREN = 500;
const NODES_PER_VARIABLE = 600;
const NODES_PER_FRAME = 1500;

/** How many nodes a read of `value` with this depth and width would bring, at an estimate. */
function nodesAt(value: Value, depth: number, children: number): number {
  if (!isCompound(value) || depth === 0 || value.isRecursion) return 1;
  const count = Math.min(value.size, children);
  if (value.entries.length === 0) return 1 + count;
  let seen = 0;
  for (const entry of value.entries) seen += nodesAt(entry.value, depth - 1, children);
  return 1 + seen * count / value.entries.length;
}

/** Whether one more level would bring anything, and no more than `budget` nodes. */
export function isWorthDeepening(
  value: Value,
  { depth, children }: Shape,
  budget: number,
): boolean {
  const next = nodesAt(value, depth + 1, children);
  return next <= budget && next > nodesAt(value, depth, children);
}

/** Where variables are read from: all at once, and then some again in more detail. */
export interface VariableSource {
  all(shape: Shape): Promise<readonly Entry[]>;
  one(name: string, shape: Shape): Promise<Value | undefined>;
}

export function scopeSource(engine: Engine, scope: EngineScope): VariableSource {
  return {
    all: async (shape) => await engine.variables(scope, shape) ?? [],
    one: (name, shape) => engine.property(name, scope, shape),
  };
}

/** Those that `isWanted` have first claim on the budget. */
export async function readVariables(
  source: VariableSource,
  isWanted: (name: Bytes) => boolean = () => false,
  isWorthWidening: (name: Bytes) => boolean = () => true,
): Promise<Entry[]> {
  const variables = (await source.all(FIRST_SHAPE)).flatMap(visibleAs);
  const values = new Map(variables.map(({ name, value }) => [name, value]));
  let growing = variables
    .filter(({ name, value }) =>
      isCompound(value) && name[0] === "$" && isIdentifier(name.slice(1))
    )
    .sort((a, b) => Number(isWanted(b.name)) - Number(isWanted(a.name)));

  const reread = async (chosen: readonly Entry[], shape: Shape): Promise<Entry[]> =>
    await Promise.all(chosen.map(async ({ name, value }) => {
      const fresh = await source.one(toText(name), shape) ?? value;
      values.set(name, fresh);
      return { name, value: fresh };
    }));

  // Long lists that the current lines work on are read further along, instead of further down.
  const wide = { ...FIRST_SHAPE, children: WIDE_CHILDREN };
  const long = growing.filter(({ name, value }) => {
    const nodes = isWanted(name) ? nodesAt(value, wide.depth, wide.children) : 0;
    return nodes <= NODES_PER_FRAME && nodes > nodesAt(value, wide.depth, FIRST_SHAPE.children) &&
      isWorthWidening(name);
  });
  if (long.length > 0) await reread(long, wide);
  growing = growing.filter((variable) => !long.includes(variable));

  for (let shape = FIRST_SHAPE; shape.depth < MAX_SNAPSHOT_DEPTH && growing.length > 0;) {
    let budget = NODES_PER_FRAME;
    const chosen = growing.filter(({ value }) => {
      if (!isWorthDeepening(value, shape, Math.min(budget, NODES_PER_VARIABLE))) return false;
      budget -= nodesAt(value, shape.depth + 1, shape.children);
      return true;
    });
    shape = { ...shape, depth: shape.depth + 1 };
    growing = await reread(chosen, shape);
  }
  return variables.map(({ name, value }) => ({ name, value: values.get(name) ?? value }));
}

/** Hides our own variables, and unfolds the `::` that stands for a static method's class. */
function visibleAs(entry: Entry): Entry[] {
  const { name, value } = entry;
  if (name.startsWith("$__xdbg")) return [];
  if (name !== "::" || value.kind !== "object") return [entry];
  return value.entries.map((member) => ({ name: `static${member.name}`, value: member.value }));
}
