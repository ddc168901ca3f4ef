import type { Bytes } from "../../../bytes.ts";
import type { Engine, EngineScope, Shape } from "../../../dbgp/engine.ts";
import { Failure } from "../../../failure.ts";
import { BYTES_PER_PAGE, ENTRIES_PER_PAGE, pageOf, type View } from "../../../php/page.ts";
import { descend, keyOf, type Path } from "../../../php/path.ts";
import {
  type Attempt,
  entriesIn,
  type Entry,
  entryNamed,
  type Evaluation,
  textOf,
  UNSET,
  type Value,
} from "../../../php/value.ts";
import { MAX_SNAPSHOT_DEPTH } from "../../api.ts";
import { isWorthDeepening, readVariables, type VariableSource } from "./deepen.ts";
import * as php from "../../../php/snippets.ts";

const NODES_PER_READ = 3000;
const CELL_SHAPE: Shape = { depth: 4, children: 12, bytes: 300 };

/**
 * Runs PHP in one frame. The engine's `eval` knows only the top frame and cannot page, so results
 * are assigned to a global, read from there, and removed again.
 */
export class Evaluator {
  readonly #engine: Engine;
  readonly #scope: EngineScope | "statement";
  readonly #builtin: php.BuiltinCall | undefined;

  /**
   * `statement` is the top frame of a script that is about to run one. With `builtin`, `scope` is
   * that built-in's frame, and the code runs in the frame that called it.
   */
  constructor(engine: Engine, scope: EngineScope | "statement", builtin?: php.BuiltinCall) {
    this.#engine = engine;
    this.#scope = scope;
    this.#builtin = builtin;
  }

  /** Small readings of several expressions in one round trip, for logpoints and watches. */
  async attemptAll(codes: readonly php.UserCode[]): Promise<Attempt[]> {
    if (codes.length === 0) return [];
    const shape = { ...CELL_SHAPE, children: Math.max(CELL_SHAPE.children, codes.length) };
    const [, results] = await Promise.all([
      this.#stash(`[${codes.map(php.attempt).join()}]`),
      this.#readStash(shape),
    ]);
    // Not awaited, so that it travels with the resume.
    this.#clear().catch(() => {});
    return codes.map((_, index) => {
      const result = entriesIn(entriesIn(results)[index]?.value)[0];
      if (result?.name === "value") return { value: result.value };
      return { error: textOf(result?.value) ?? "PHP could not evaluate it" };
    });
  }

  /** For frames whose variables the engine's own commands report as all unset. */
  async variables(isWanted: (name: Bytes) => boolean): Promise<Entry[]> {
    const source: VariableSource = {
      all: async (shape) =>
        entriesIn(await this.#readStash({ ...shape, depth: shape.depth + 1 }))
          .filter(({ name }) => !/^(_[A-Z]+|GLOBALS|argv|argc)$/.test(name))
          .map(({ name, value }) => ({ name: `$${name}`, value })),
      one: (name, shape) =>
        this.#engine.property(`${php.STASH}["${name.slice(1)}"]`, "globals", shape),
    };
    try {
      await this.#stash(php.locals(this.#builtin));
      return await readVariables(source, isWanted);
    } finally {
      await this.#clear();
    }
  }

  async evaluate(code: php.UserCode, view: View): Promise<Evaluation> {
    if (this.#builtin?.isMethod && /\$this\b/.test(code.code)) {
      const error =
        `Error: inside the built-in method ${this.#builtin.name}, $this is not this frame's. property_get reads it`;
      return { value: UNSET, error, warning: undefined, output: "" };
    }
    try {
      const [ran, notes] = await Promise.all([this.#stash(php.carefully(code)), this.#takeNotes()]);
      if (!ran || !entryNamed(notes, "output")) {
        // Neither exit nor a fatal error runs the `finally` that would have done this.
        await this.#engine.evaluate("[\\restore_error_handler(),\\ob_end_clean()]");
        throw new Failure(
          "Cannot evaluate that: it called exit or raised a fatal error, so this PHP process may " +
            "now crash or end with another code. Use rerun for a clean one.",
        );
      }
      const note = (name: string): string | undefined => textOf(entryNamed(notes, name)?.value);
      const value = await this.#readDeeply(view, 0);
      return {
        value,
        error: note("error"),
        warning: note("warning"),
        output: note("output") ?? "",
      };
    } finally {
      await this.#clear();
    }
  }

  /** `undefined` when there is no such value. Runs none of the application's code. */
  async read(path: Path, view: View): Promise<Value | undefined> {
    const keys: Bytes[] = [];
    for (const key of path.keys) {
      const name = typeof key === "string"
        ? key
        : keyOf(await this.read({ root: key.variable, keys: [] }, { depth: 1, page: 1 }));
      if (name === undefined) return undefined;
      keys.push(name);
    }
    const slice = { at: (view.page - 1) * BYTES_PER_PAGE, length: BYTES_PER_PAGE };
    try {
      const [, notes] = await Promise.all([
        this.#stash(php.follow(path.root, keys, slice, this.#builtin)),
        this.#takeNotes(),
      ]);
      const followed = Number(keyOf(entryNamed(notes, "followed")?.value) ?? -1);
      if (followed < 0) return undefined;
      if (followed < keys.length) return await this.#readVirtual(keys.slice(followed), view);
      const value = await this.#readDeeply({
        ...view,
        page: entryNamed(notes, "size") ? 1 : view.page,
      }, 0);
      const size = Number(keyOf(entryNamed(notes, "size")?.value));
      return value.kind === "string" ? { ...value, size } : value;
    } finally {
      await this.#clear();
    }
  }

  /** Dates, closures and the SPL's collections show entries that are no real properties. */
  async #readVirtual(keys: readonly Bytes[], view: View): Promise<Value | undefined> {
    const top = await this.#readStash({ depth: 0, children: 1, bytes: 1 });
    if (top?.kind !== "object") return undefined;
    // One more level than there are keys: `$arrayObject[1]` lies under its `storage`.
    const depth = Math.min(keys.length + 1 + view.depth, MAX_SNAPSHOT_DEPTH + 2);
    const children = ENTRIES_PER_PAGE * (view.page + 1) +
      Math.max(0, ...keys.map((key) => Number(key) || 0));
    const holder = await this.#readDeeply({ depth, page: 1 }, children, view.page);
    const found = descend(holder, keys);
    if (found === "not found") return undefined;
    if (found !== "not captured") return pageOf(found, view.page);
    throw new Failure(
      "Cannot reach that entry: the built-in object that holds it is too large. Use eval.",
    );
  }

  async #readDeeply({ depth, page }: View, minChildren: number, pages = page): Promise<Value> {
    const children = Math.max(ENTRIES_PER_PAGE, minChildren);
    let shape: Shape = { depth: 1, children, bytes: BYTES_PER_PAGE * pages };
    let value = await this.#readStash(shape, page) ?? UNSET;
    while (shape.depth < depth && isWorthDeepening(value, shape, NODES_PER_READ + 4 * children)) {
      shape = { ...shape, depth: shape.depth + 1 };
      value = await this.#readStash(shape, page) ?? value;
    }
    return value.kind === "string" ? pageOf(value, page) : value;
  }

  async #stash(expression: string): Promise<boolean> {
    const scope = this.#scope;
    const isFragile = scope !== "statement" && /^(7|8\.0)\./.test(this.#engine.info.phpVersion);
    const [isAssigned] = await Promise.all([
      this.#engine.assign(
        php.STASH_SLOT,
        isFragile ? php.isolated(expression) : expression,
        scope === "statement" ? 0 : scope,
      ),
      scope !== "statement" && this.#engine.forgetFrame(),
    ]);
    return isAssigned;
  }

  #readStash(shape: Shape, page = 1): Promise<Value | undefined> {
    return this.#engine.property(php.STASH, "globals", shape, page - 1);
  }

  async #takeNotes(): Promise<readonly Entry[]> {
    return entriesIn(await this.#engine.evaluate(php.TAKE_NOTES));
  }

  async #clear(): Promise<void> {
    await this.#engine.evaluate(php.CLEAR_STASH);
  }
}
