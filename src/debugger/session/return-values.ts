import { type Bytes, toText } from "../../bytes.ts";
import type { Engine, Shape } from "../../dbgp/engine.ts";
import { RETURNS } from "../../php/facts.ts";
import { toPhp } from "../../php/snippet.ts";
import { UNSET } from "../../php/value.ts";
import type { Returned } from "../api.ts";
import type { BindingRequest, FunctionHit } from "./bindings.ts";

const OPEN: Shape = { depth: 2, children: 50, bytes: 1024 };
/** An array's items stay unread. */
const CLOSED: Shape = { ...OPEN, depth: 0 };
/**
 * The engine looks for this name first in the frame that it entered last, which may be long gone.
 * An assignment makes it enter the present one.
 */
const PLACEHOLDER = "$GLOBALS['__RETURN_VALUE']";
const DISCARDED = "xdbg: the caller has discarded the value";

const MAKE_SIMPLE_XML = [
  "simplexml_load_string",
  "simplexml_load_file",
  "simplexml_import_dom",
  "SimpleXMLElement::__construct",
  "SimpleXMLIterator::__construct",
];
const MAKE_LAZY = ["ReflectionClass", "ReflectionObject"].flatMap((owner) =>
  ["newLazyGhost", "newLazyProxy", "resetAsLazyGhost", "resetAsLazyProxy"]
    .map((method) => `${owner}::${method}`)
);

/**
 * Only the engine can read a return value, and it opens an object before we can see its class. So it
 * reads one only while the script has no object that reacts, or where the declared type allows none.
 * It watches the session as an observer does.
 */
export class ReturnValues {
  readonly #engine: Engine;
  /** The calls that make reacting objects. The first hit settles the matter. */
  #makers: readonly BindingRequest[];
  #reacting: string | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
    const { separatesReturns, hasLazyObjects } = engine.can;
    this.#makers = [...separatesReturns ? MAKE_SIMPLE_XML : [], ...hasLazyObjects ? MAKE_LAZY : []]
      .map((name) => ({ type: "call", name, isQuiet: true }));
  }

  /** Before Xdebug 3.2 their making is not watched. */
  get mayHaveXml(): boolean {
    return this.#reacting !== undefined || !this.#engine.can.separatesReturns;
  }

  bindings(): readonly BindingRequest[] {
    return this.#makers;
  }

  onFunctionHit({ name }: FunctionHit): Promise<void> {
    if (MAKE_SIMPLE_XML.includes(name)) this.noteReacting("a SimpleXML object");
    else if (MAKE_LAZY.includes(name)) this.noteReacting("a lazy object");
    return Promise.resolve();
  }

  /** A session that began in the middle of its script learns of such an object only by meeting it. */
  noteReacting(what: string): void {
    this.#reacting ??= what;
    this.#makers = [];
  }

  /** How far the engine may open what this function returns, or what it could disturb. */
  async #shapeFor(functionName: string): Promise<Shape | string> {
    const [name = "", owner = ""] = functionName.split(/->|::/).reverse();
    const [found, isNoObject] = await Promise.all([
      this.#engine.call<Bytes | null>(RETURNS.call("reactingClass")),
      this.#engine.call<boolean>(RETURNS.call("returnsNoObject", owner, name)),
    ]);
    if (found) this.noteReacting(`an object of ${toText(found)}`);
    if (found === null && !this.#reacting) return OPEN;
    return isNoObject ? CLOSED : this.#reacting ?? "an object";
  }

  /** The engine must be halted at the return of the function `name`. */
  async read(name: string): Promise<Returned> {
    const engine = this.#engine;
    if (!engine.can.separatesReturns) return { name, value: undefined };
    const shape = await this.#shapeFor(name);
    if (typeof shape === "string") return { name, value: undefined, withheldFor: shape };
    // The engine has no value either when the function has thrown. The placeholder tells the two apart.
    const [, value = UNSET] = await Promise.all([
      engine.assign(PLACEHOLDER, toPhp(DISCARDED), 0),
      engine.returnValue(shape),
      engine.call(RETURNS.call("removePlaceholder")),
    ]);
    return {
      name,
      value: value.kind === "string" && value.bytes === DISCARDED ? undefined : value,
    };
  }
}
