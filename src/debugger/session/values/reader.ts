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
import type { FrameAccess } from "../call-stack.ts";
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
let setViews: SnippetCall | undefined;

/** Reads values with PHP of ours, which runs none of the application's code and changes nothing. */
export class ValueReader {
  readonly #engine: Engine;
  readonly #fileNamed: FileNamer;
  /** A value that has not changed stays the same object, which makes comparing steps cheap. */
  readonly #decoded = new Map<Bytes, Value>();
  /** A loop reads with the same plans at every turn, and writing them as PHP takes time. */
  readonly #frameCalls = new Map<string, SnippetCall>();
  #rememberedBytes = 0;
  #hasViews = false;

  constructor(engine: Engine, fileNamed: FileNamer) {
    this.#fileNamed = fileNamed;
    this.#engine = engine;
  }

  /** `undefined` if PHP could not read them. A Twig template's are the items of its `$context`. */
  async frame(
    { depth }: FrameAccess,
    { wanted, isWorthWidening }: VariablesInUse,
    { isTwig = false } = {},
  ): Promise<Entry[] | undefined> {
    const names = [...wanted];
    const widened = names.filter(isWorthWidening);
    const key = JSON.stringify([isTwig, names, widened]);
    let call = this.#frameCalls.get(key);
    if (!call) {
      const plans = Object.fromEntries(
        names.map((name) => [name.slice(1), widened.includes(name) ? WIDENING : {}]),
      );
      call = isTwig
        ? READER.call("table", new PhpCode("(array)($context??[])"), SNAPSHOT_PLAN, plans)
        : READER.call("frame", LOCALS, SNAPSHOT_PLAN, plans);
      if (this.#frameCalls.size >= CALLS_REMEMBERED) this.#frameCalls.clear();
      this.#frameCalls.set(key, call);
    }
    const entries = await this.#table(call, depth);
    return entries?.map(({ name, value }) => ({
      name: name.startsWith("::$") ? `static${name}` : variableNamed(name),
      value,
    })).sort(byName);
  }

  /** Names come without a `$`. */
  async scope(scope: "globals" | "constants" | "request"): Promise<Entry[]> {
    const plan = scope === "request" ? REQUEST_PLAN : SCOPE_PLAN;
    return await this.#table(READER.call(scope, plan), 0) ?? [];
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
    const encoded = await this.#call<Bytes | null>(call, frame.depth);
    if (!encoded) return undefined;
    return view.isRaw ? decodeValue(encoded, this.#fileNamed) : this.decode(encoded);
  }

  /** Must come before any PHP of ours writes a value. The command travels with the next one. */
  prepare(): void {
    if (this.#hasViews) return;
    this.#hasViews = true;
    this.#engine.call(setViews ??= VIEWS.call("set", viewsForPhp())).catch(() => {});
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

  async #table(call: SnippetCall, depth: number): Promise<Entry[] | undefined> {
    const flat = await this.#call<Bytes[]>(call, depth);
    if (!Array.isArray(flat)) return undefined;
    const entries: Entry[] = [];
    for (let at = 0; at < flat.length; at += 2) {
      entries.push({ name: String(flat[at]), value: this.decode(String(flat[at + 1])) });
    }
    return entries;
  }

  #call<T>(call: SnippetCall, depth: number): Promise<T | undefined> {
    this.prepare();
    return this.#engine.call<T>(call, depth);
  }
}

/** `$this` and a class's static members come last. */
function byName(a: Entry, b: Entry): number {
  const rank = ({ name }: Entry): number => Number(name === "$this" || !name.startsWith("$"));
  return rank(a) - rank(b) || (a.name < b.name ? -1 : 1);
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
