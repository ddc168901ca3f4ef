import { type Bytes, toBytes, toText } from "../../bytes.ts";
import { Failure } from "../../failure.ts";
import { nearest } from "../../suggest.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { entryNamed } from "../../php/value.ts";
import type { UntracedWrite } from "../answers/calls.ts";
import type { ListedWrite, WritesAnswer } from "../answers/lists.ts";
import { routineOf, spans } from "../flow/body.ts";
import { ownerNamed, writesOfOwner } from "../flow/static-owners.ts";
import { untracedWriteAfter } from "../flow/untraced-writes.ts";
import { describePlace, describeWrite, leadingCall } from "../reader/describe.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { escapeAsTraced } from "../reader/values.ts";
import { regexEscape } from "../track/patterns.ts";

/** Of the writes in project code, those that it led to, and the rest, so many each are kept. */
const MAX_KEPT = 1000;
const MAX_FUNCTIONS_PARSED = 80;
const WRITES_FOLLOWED = 3;
const SETS = /^(__set|offsetset|set_?(attribute|relation|prop|data))$/;

interface WrittenName {
  readonly kind: "variable" | "static" | "property" | "key" | "any";
  readonly word: Bytes;
}

const FORMS: readonly (readonly [WrittenName["kind"], RegExp])[] = [
  ["variable", /^\$GLOBALS\[['"](.+)['"]\]$/],
  ["key", /\[\s*['"]?([^[\]]+?)['"]?\s*\]$/],
  ["property", /->\$?([^\s>[\]()]+)$/],
  ["static", /::\$([^\s[\]()]+)$/],
  ["variable", /^\$([^\s[\]()$]+)$/],
  ["any", /^([^\s[\]()$]+)$/],
];

/** Of a longer path only the end counts, since a trace does not say which object is which. */
function parseName(given: string): WrittenName {
  for (const [kind, form] of FORMS) {
    const word = form.exec(given.trim())?.[1];
    if (word) return { kind, word: toBytes(word) };
  }
  throw new Failure(
    `Cannot look for writes to ${
      given.slice(0, 80)
    }. Give a name such as $total, ->status or ['qty'].`,
  );
}

function isWriteTo(
  trace: Trace,
  { kind, word }: WrittenName,
  { target, frame }: Assignment,
): boolean {
  const { root, keys } = parseTarget(toBytes(target));
  const named = keys.filter(({ name }) => name === word);
  switch (kind) {
    case "variable":
      return root === `$${word}` || root === `self::$${word}`;
    case "static":
      return root === `self::$${word}`;
    case "key":
      return named.some(({ isProperty }) => !isProperty);
    case "property":
      // A model with `__set` keeps its properties in an array. A library's tables have such keys too.
      return named.some(({ isProperty }) => isProperty) ||
        root === "$this" && keys.length === 2 && keys[1]?.name === word &&
          (trace.isProject(frame) ||
            trace.stack(frame).take(3).some((call) => SETS.test(trace.callee(call).shortName)));
    case "any":
      return root.endsWith(`$${word}`) || named.length > 0;
  }
}

/** `$model->status = 1` is followed by the write that `__set` makes of it. */
export function isMagicCopy(
  trace: Trace,
  write: Assignment,
  previous: Assignment | undefined,
): boolean {
  if (!previous || write.traced !== previous.traced || trace.isProject(write.frame)) return false;
  const setter = leadingCall(trace, write.frame);
  return trace.parent(setter) === previous.frame &&
    /^(__set|offsetset)$/.test(trace.callee(setter).shortName);
}

export async function writes(trace: Trace, given: string): Promise<WritesAnswer> {
  const name = parseName(given);
  const word = regexEscape(escapeAsTraced(name.word));
  const pattern = trace.withNamelessWrites(
    `${word}(?:'?\\])?(?:\\[|->|\\$this|\\+\\+|--|\\n| \\S{0,2}=[& ])`,
    `$${toText(name.word)}`,
  );
  const owner = name.kind === "static" ? ownerNamed(trace, 0, given.trim()) : undefined;
  const kept: Assignment[] = [];
  const left = [MAX_KEPT, MAX_KEPT, MAX_KEPT];
  let [count, last]: [number, Assignment | undefined] = [0, undefined];
  for await (const matches of trace.search(pattern)) {
    for (const { kind, offset, call } of matches) {
      const write = kind === "assignment" ? trace.assignment(offset, call) : undefined;
      if (!write || !isWriteTo(trace, name, write) || isMagicCopy(trace, write, last)) continue;
      if (owner && (await writesOfOwner(trace, [write], owner)).length === 0) continue;
      [count, last] = [count + 1, write];
      const area = trace.isProject(call) ? 0 : leadingCall(trace, call) ? 1 : 2;
      if ((left[area] = (left[area] ?? 0) - 1) >= 0) kept.push(write);
    }
  }
  if (last && kept.at(-1) !== last) kept.push(last);
  const assigned = (await describeAll(trace, kept, name))
    .map((write, index) => ({ write, offset: kept[index]?.offset ?? 0 }));
  const cloned: { write: ListedWrite; offset: number }[] = [];
  for (const write of writesOfClones(trace, name)) {
    count++;
    if (cloned.length < MAX_KEPT) cloned.push(write);
  }
  const refused = trace.refusedWrites.filter((write) => isWriteTo(trace, name, write));
  return {
    kind: "writes",
    name: given.trim(),
    count,
    writes: [...assigned, ...cloned].sort((a, b) => a.offset - b.offset).map(({ write }) => write),
    refused: await describeAll(trace, refused, name),
    untraced: await untracedAfter(trace, kept),
    similar: count + refused.length > 0 ? [] : similarTargets(trace, toText(name.word)),
  };
}

/** `clone($order, ['total' => 1])` writes with no assignment. */
function writesOfClones(
  trace: Trace,
  { kind, word }: WrittenName,
): Iterable<{ write: ListedWrite; offset: number }> {
  if (kind !== "property" && kind !== "any") return [];
  return trace.callsNamed("clone").flatMap((clone) => {
    const changes = trace.argument(clone, 1);
    const value = changes?.kind === "array" ? entryNamed(changes.entries, word)?.value : undefined;
    if (!value) return [];
    const call = trace.parent(clone);
    const write = {
      ...describePlace(trace, trace.site(clone), call),
      call,
      target: `(clone)->${toText(word)}`,
      operator: "=",
      value,
      within: functionAround(trace, call),
      isGlobal: false,
    };
    return [{ write, offset: trace.start(clone) }];
  });
}

async function untracedAfter(trace: Trace, all: readonly Assignment[]): Promise<UntracedWrite[]> {
  const byPlace = new Map<string, UntracedWrite>();
  for (const write of all.filter(({ frame }) => trace.isProject(frame)).slice(-WRITES_FOLLOWED)) {
    const found = await untracedWriteAfter(trace, write);
    if (found) byPlace.set(`${found.place.line} ${found.place.path}`, found);
  }
  return [...byPlace.values()];
}

async function describeAll(
  trace: Trace,
  all: readonly Assignment[],
  { kind, word }: WrittenName,
): Promise<ListedWrite[]> {
  const globals = new Map<unknown, readonly string[]>();
  const listed: ListedWrite[] = [];
  for (const write of all) {
    const callee = trace.callee(write.frame);
    const mayBeGlobal = (kind === "variable" || kind === "any") && callee.kind === "function";
    const mayParse = mayBeGlobal && !globals.has(callee) && globals.size < MAX_FUNCTIONS_PARSED;
    if (mayParse && trace.mentions(callee, "global")) {
      globals.set(callee, (await routineOf(trace, write.frame))?.globals ?? []);
    }
    const isGlobal = globals.get(callee)?.includes(`$${toText(word)}`) ||
      write.isIndirect &&
        (await routineOf(trace, write.frame))?.statements.some((statement) =>
          spans(statement, write.line) &&
          statement.targets.some((target) => rootVariable(target) === "$GLOBALS")
        );
    const within = functionAround(trace, write.frame);
    listed.push({ ...describeWrite(trace, write), within, isGlobal: isGlobal === true });
  }
  return listed;
}

/** A compiled template's class and method mean nothing to its author. */
function functionAround(trace: Trace, frame: number): string {
  const { kind, name } = trace.callee(frame);
  return kind === "function" && !trace.home(frame)?.compiled ? name : "";
}

function similarTargets(trace: Trace, word: string): string[] {
  const targets = new Map<string, string>();
  let left = 2000;
  for (const call of trace.callsOf((callee) => trace.isProjectCallee(callee))) {
    for (const event of trace.body(call)) {
      if (left-- <= 0) break;
      if (typeof event === "number") continue;
      const { root, keys } = parseTarget(toBytes(event.target));
      targets.set(toText(keys.at(-1)?.name ?? root.replace(/.*\$/, "")), event.target);
    }
    if (left-- <= 0) break;
  }
  const target = targets.get(nearest(word, [...targets.keys()]) ?? "");
  return target ? [target] : [];
}
