import type { Bytes } from "../../../bytes.ts";
import type { Engine } from "../../../dbgp/engine.ts";
import { viewsForPhp, withViews } from "../../../frameworks/views.ts";
import { decodeValue, type FileNamer } from "../../../php/decode-values.ts";
import { stringLiteral } from "../../../php/literal.ts";
import type { View } from "../../../php/page.ts";
import { keyOf, nameOfVariable, type Path, variableNamed } from "../../../php/path.ts";
import { READER, VIEWS } from "../../../php/readers.ts";
import { LOCALS, PhpCode, type SnippetCall } from "../../../php/snippet.ts";
import type { Entry, Value } from "../../../php/value.ts";
import { type FrameAccess, inFrame, TOP_FRAME } from "../call-stack.ts";
import { planFor, REQUEST_PLAN, SCOPE_PLAN, SNAPSHOT_PLAN, WIDENING } from "./plans.ts";

const SUPERGLOBAL = /^\$(GLOBALS|_(SERVER|GET|POST|FILES|COOKIE|SESSION|REQUEST|ENV))$/;
/** Decoded values are kept for later halts until their encodings add up to this many bytes. */
const BYTES_REMEMBERED = 4_000_000;
const CALLS_REMEMBERED = 500;

/** The variables that the current lines use, which have first claim on the budget. */
export interface VariablesInUse {
  /** Names with their `$`. */
  readonly wanted: Iterable<string>;
  readonly isWorthWidening: (name: string) => boolean;
}

/** Writing the table of views as PHP takes a millisecond, and every session needs it. */
let preparations: readonly SnippetCall[] | undefined;

/** Reads values with PHP of ours, which runs none of the application's code and changes nothing. */
export class ValueReader {
  readonly #engine: Engine;
  readonly #fileNamed: FileNamer;
  /** A value that has not changed stays the same object, which makes comparing steps cheap. */
  readonly #decoded = new Map<Bytes, Value>();
  /** A loop reads with the same plans at every turn, and writing them as PHP takes time. */
  readonly #frameCalls = new Map<string, SnippetCall>();
  /** A step changes few of a frame's variables, of which the global scope has hundreds. */
  #latestFrame: { flat: readonly Bytes[]; entries: readonly Entry[] } = { flat: [], entries: [] };
  #rememberedBytes = 0;
  #isPrepared = false;

  constructor(engine: Engine, fileNamed: FileNamer) {
    this.#fileNamed = fileNamed;
    this.#engine = engine;
  }

  /** `undefined` if PHP could not read them. A Twig template's are the items of its `$context`. */
  async frame(
    frame: FrameAccess,
    { wanted, isWorthWidening }: VariablesInUse,
    { isTwig = false } = {},
  ): Promise<Entry[] | undefined> {
    const plans = [...wanted].map((name) => [name.slice(1), Number(isWorthWidening(name))]);
    const key = `${isTwig} ${plans}`;
    let call = this.#frameCalls.get(key);
    if (!call) {
      call = isTwig
        ? READER.call("template", new PhpCode("(array)($context??[])"), Object.fromEntries(plans))
        : READER.call("frame", LOCALS, Object.fromEntries(plans));
      if (this.#frameCalls.size >= CALLS_REMEMBERED) this.#frameCalls.clear();
      this.#frameCalls.set(key, call);
    }
    const flat = await this.#call<Bytes[]>(call, frame);
    if (!Array.isArray(flat)) return undefined;
    const earlier = this.#latestFrame;
    const entries = mapPairs(flat, (name, encoded, at) => {
      const isSame = name === earlier.flat[2 * at] && encoded === earlier.flat[2 * at + 1];
      return (isSame && earlier.entries[at]) || {
        name: name.startsWith("::$") ? `static${name}` : variableNamed(name),
        value: this.decode(encoded),
      };
    });
    this.#latestFrame = { flat, entries };
    return entries.toSorted(byName);
  }

  /** Names come without a `$`. */
  async scope(scope: "globals" | "constants" | "request"): Promise<Entry[]> {
    const plan = scope === "request" ? REQUEST_PLAN : SCOPE_PLAN;
    const flat = await this.#call<Bytes[]>(READER.call(scope, plan), TOP_FRAME);
    if (!Array.isArray(flat)) return [];
    return mapPairs(flat, (name, encoded) => ({ name, value: this.decode(encoded) }));
  }

  /** `undefined` when there is no such value. */
  async path(frame: FrameAccess, path: Path, view: View): Promise<Value | undefined> {
    const [table, first] = rootTable(path.root);
    const keys = [first];
    for (const key of path.keys) {
      const name = typeof key === "string"
        ? key
        : keyOf(await this.path(frame, { root: key.variable, keys: [] }, { depth: 1, page: 1 }));
      if (name === undefined) return undefined;
      keys.push(name);
    }
    const call = READER.call("path", new PhpCode(table), keys.map(PhpCode.ofBytes), planFor(view));
    const encoded = await this.#call<Bytes | null>(call, frame);
    if (!encoded) return undefined;
    return view.isRaw ? decodeValue(encoded, this.#fileNamed) : this.decode(encoded);
  }

  /** Must come before any PHP of ours writes a value. The command travels with the next one. */
  prepare(): void {
    if (this.#isPrepared) return;
    this.#isPrepared = true;
    preparations ??= [
      READER.call("setFramePlans", SNAPSHOT_PLAN, WIDENING),
      VIEWS.call("set", viewsForPhp()),
    ];
    for (const call of preparations) this.#engine.call(call).catch(() => {});
  }

  /** Every value that is read passes through here. */
  decode(encoded: Bytes): Value {
    let value = this.#decoded.get(encoded);
    if (value) return value;
    if ((this.#rememberedBytes += encoded.length + 100) > BYTES_REMEMBERED) {
      this.#decoded.clear();
      this.#rememberedBytes = 0;
    }
    // A slice would keep the whole reply that it was cut from in memory.
    const own = structuredClone(encoded);
    this.#decoded.set(own, value = withViews(decodeValue(own, this.#fileNamed)));
    return value;
  }

  #call<T>({ snippet, code }: SnippetCall, frame: FrameAccess): Promise<T | undefined> {
    if (frame.obstacle) return Promise.resolve(undefined);
    this.prepare();
    return this.#engine.call<T>({ snippet, code: inFrame(frame, code) }, frame.depth);
  }
}

/** In a table from PHP, names and encoded values take turns. */
function mapPairs(
  flat: readonly Bytes[],
  entryOf: (name: Bytes, encoded: Bytes, index: number) => Entry,
): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at < flat.length; at += 2) {
    entries.push(entryOf(String(flat[at]), String(flat[at + 1]), entries.length));
  }
  return entries;
}

/** `$this` and a class's static members come last. */
function byName(a: Entry, b: Entry): number {
  return Number(comesLast(a)) - Number(comesLast(b)) || (a.name < b.name ? -1 : 1);
}

function comesLast({ name }: Entry): boolean {
  return name === "$this" || name[0] !== "$";
}

/** PHP for an array that holds a path's root, if that exists, and the root's key there. */
function rootTable(root: Bytes): [table: string, key: Bytes] {
  if (root === "$this") return [READER.bareCall("ownObject"), "this"];
  if (SUPERGLOBAL.test(root)) return [`isset(${root})?[${root}]:[]`, "0"];
  if (root.startsWith("$")) return [LOCALS.code, nameOfVariable(root)];
  const [owner = "", member] = root.split("::");
  const name = /^(self|static|parent)$/.test(owner) ? `${owner}::class` : stringLiteral(owner);
  if (member) {
    return [READER.bareCall("member", new PhpCode(name), PhpCode.ofBytes(member)), member];
  }
  const constant = stringLiteral(owner);
  // Agents often leave out a variable's dollar sign.
  return [`\\defined(${constant})?[${constant}=>\\constant(${constant})]:${LOCALS.code}`, root];
}
