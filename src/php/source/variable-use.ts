import { optionalParts } from "./line-parts.ts";
import { child, children, isClass, isFunction, type Node, text, walk } from "./syntax.ts";

/** What some code does with the variables of its own function. Names have their `$`. */
export interface VariableUse {
  readonly named: ReadonlySet<string>;
  /** Assigned, in whole or in part. */
  readonly written: ReadonlySet<string>;
  /** Those of `written` that do not hang on a `&&`, a `?:` or the like. */
  readonly surelyWritten: ReadonlySet<string>;
  /** Assigned as a whole, from code that does not name them. */
  readonly reassigned: ReadonlySet<string>;
  /** Assigned under a key or a property. */
  readonly writtenInto: ReadonlySet<string>;
  /** Assigned under a key, as opposed to appended to. */
  readonly writtenByKey: ReadonlySet<string>;
  /** Given to a call, or called upon, which may change them. */
  readonly passed: ReadonlySet<string>;
  /** The functions that it calls by name, in lower case and without their namespace. */
  readonly calls: ReadonlySet<string>;
  /** What it assigns to, each as its variable and the keys that are written out, joined by NUL. */
  readonly targets: ReadonlySet<string>;
  readonly yields: boolean;
  /** It calls or loads code that may change variables which it does not name. */
  readonly runsCode: boolean;
  /** It assigns to a static property, a global or a variable whose name is computed. */
  readonly writesElsewhere: boolean;
}

const LOOKUPS = new Set(["offsetlookup", "propertylookup", "nullsafepropertylookup"]);

/** Built-ins that loops use for what they do to an argument, with that argument's position. */
const CHANGED_ARGUMENT: ReadonlyMap<string, number> = new Map([
  ["array_pop", 0],
  ["array_push", 0],
  ["array_shift", 0],
  ["array_splice", 0],
  ["array_unshift", 0],
  ["preg_match", 2],
  ["preg_match_all", 2],
]);

const RUNS_CODE = new Set(["call", "new", "clone", "include", "eval", "yield", "yieldfrom"]);
/** Built-ins that loops test with, and that change nothing. */
const ONLY_READS =
  /^(count|sizeof|in_array|array_(key_\w+|keys|values|sum)|key|current|is_\w+|(mb_)?(strlen|str\w*pos|substr)|str_(contains|\w+_with)|preg_match|trim|min|max|abs|feof|time|microtime)$/;

/** The fields in which a node holds what it assigns to. */
const TARGET_FIELDS: Readonly<Record<string, readonly string[]>> = {
  assign: ["left"],
  assignref: ["left"],
  pre: ["what"],
  post: ["what"],
  unset: ["variables"],
  staticvariable: ["variable"],
};

/** `targets` are assigned to by the statement that `code` belongs to, as by a `foreach`. */
export function variableUse(code: readonly Node[], targets: readonly Node[] = []): VariableUse {
  const use = {
    named: new Set<string>(),
    written: new Set<string>(),
    surelyWritten: new Set<string>(),
    reassigned: new Set<string>(),
    writtenInto: new Set<string>(),
    writtenByKey: new Set<string>(),
    passed: new Set<string>(),
    calls: new Set<string>(),
    targets: new Set<string>(),
    yields: false,
    runsCode: false,
    writesElsewhere: false,
  };
  const optional = new Set<Node>();
  const write = (target: Node): void => {
    if (target.kind === "list" || target.kind === "array") {
      for (const item of children(target, "items")) children(item, "value").forEach(write);
      return;
    }
    const name = rootOf(target);
    use.writesElsewhere ||= name === "$GLOBALS" || name === undefined && target.kind !== "noop";
    if (name === undefined) return;
    use.written.add(name);
    use.targets.add([name, ...writtenKeys(target)].join("\0"));
    if (!optional.has(target)) use.surelyWritten.add(name);
    if (LOOKUPS.has(target.kind)) use.writtenInto.add(name);
    if (hasKey(target)) use.writtenByKey.add(name);
  };
  targets.forEach(write);
  for (const node of walk([...code, ...targets], (node) => !isFunction(node) && !isClass(node))) {
    if (!optional.has(node)) { for (const part of walk(optionalParts(node))) optional.add(part); }
    if (node.kind === "variable" && typeof node.name === "string") use.named.add(`$${node.name}`);
    if (node.kind === "yield" || node.kind === "yieldfrom") use.yields = true;
    children(node, ...TARGET_FIELDS[node.kind] ?? []).forEach(write);
    const reassigned = reassignedBy(node);
    if (reassigned) use.reassigned.add(reassigned);
    const called = functionCalledBy(node);
    use.runsCode ||= RUNS_CODE.has(node.kind) && !ONLY_READS.test(called ?? "");
    if (node.kind !== "call" && node.kind !== "new") continue;
    for (const part of children(node, "what", "arguments")) {
      const name = rootOf(child(part, part.kind === "namedargument" ? "value" : "") ?? part);
      if (name !== undefined) use.passed.add(name);
    }
    if (called === undefined) continue;
    use.calls.add(called);
    const changed = children(node, "arguments")[CHANGED_ARGUMENT.get(called) ?? -1];
    if (changed) write(changed);
  }
  return use;
}

/** For a halt that may be at any of several statements. */
export function unionOfUses(uses: readonly VariableUse[]): VariableUse {
  if (uses.length === 1 && uses[0]) return uses[0];
  const all = (
    field: Exclude<keyof VariableUse, "yields" | "runsCode" | "writesElsewhere">,
  ): Set<string> => new Set(uses.flatMap((use) => [...use[field]]));
  return {
    named: all("named"),
    written: all("written"),
    surelyWritten: new Set(
      [...all("surelyWritten")].filter((name) => uses.every((use) => use.surelyWritten.has(name))),
    ),
    reassigned: all("reassigned"),
    writtenInto: all("writtenInto"),
    writtenByKey: all("writtenByKey"),
    passed: all("passed"),
    calls: all("calls"),
    targets: all("targets"),
    yields: uses.some(({ yields }) => yields),
    runsCode: uses.some(({ runsCode }) => runsCode),
    writesElsewhere: uses.some(({ writesElsewhere }) => writesElsewhere),
  };
}

/** In lower case, and without its namespace. A method's call has none. */
function functionCalledBy(node: Node): string | undefined {
  const callee = node.kind === "call" ? child(node, "what") : undefined;
  return callee?.kind === "name" ? text(callee).split("\\").at(-1)?.toLowerCase() : undefined;
}

/** The keys and properties of a chain, up to the first that is computed. */
function writtenKeys(target: Node): string[] {
  let keys: string[] = [];
  let node: Node | undefined = target;
  for (; node && LOOKUPS.has(node.kind); node = child(node, "what")) {
    const key = child(node, "offset");
    const isLiteral = key?.kind === "string" || key?.kind === "number";
    if (isLiteral) keys.unshift(text(key, "value"));
    else keys = key?.kind === "identifier" ? [text(key), ...keys] : [];
  }
  return keys;
}

function reassignedBy(node: Node): string | undefined {
  const target = node.kind === "assign" && node.operator === "=" ? child(node, "left") : undefined;
  if (target?.kind !== "variable") return undefined;
  const isDerived = walk(children(node, "right")).some(({ kind, name }) =>
    kind === "variable" && name === target.name
  );
  return isDerived ? undefined : rootOf(target);
}

/** The variable that a chain of keys and properties starts from. */
function rootOf(node: Node): string | undefined {
  let root: Node | undefined = node;
  while (root && (LOOKUPS.has(root.kind) || root.kind === "byref")) root = child(root, "what");
  return root?.kind === "variable" && typeof root.name === "string" ? `$${root.name}` : undefined;
}

function hasKey(target: Node): boolean {
  let node: Node | undefined = target;
  for (; node && LOOKUPS.has(node.kind); node = child(node, "what")) {
    if (node.kind === "offsetlookup" && child(node, "offset")) return true;
  }
  return false;
}
