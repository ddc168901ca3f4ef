import { type Bytes, fromBase64, toBytes, toText } from "../../../bytes.ts";
import type { Engine } from "../../../dbgp/engine.ts";
import { Failure } from "../../../failure.ts";
import type { Container } from "../../../host/container.ts";
import { COMPILER, PARENTS } from "../../../php/readers.ts";
import COMPILE_PHP from "../../../php/scripts/compile.php" with { type: "text" };
import { toPhp, withoutOpenTag } from "../../../php/snippet.ts";
import { parse } from "../../../php/source/parse.ts";
import { unserialize } from "../../../php/unserialize.ts";

const SCRIPT = withoutOpenTag(COMPILE_PHP);
const CONTAINER_WAIT = { timeoutMs: 10_000 };
const CUTS_TRIED = 50;
const ANSWERS_KEPT = 300;

export interface CompileJob {
  /** The `namespace` and `use` statements. */
  readonly prelude: string;
  readonly code: string;
  readonly mayBeStatements: boolean;
  /** The code's own classes. PHP checks one against its parents only as it declares it. */
  readonly declarations: ClassStatements;
}

/** Statements that declare a class, by its full name in lower case. */
type ClassStatements = Readonly<Record<string, string>>;

/** `body` is statements that return the code's value. */
export type CompileVerdict = { readonly body: string } | { readonly error: string };

interface CompilerAnswer {
  /** The byte at which the last expression begins, or null for plain statements. */
  readonly cut: number | null;
  readonly error: Bytes | null;
  /** The classes that it looked for in vain. */
  readonly lacking: readonly string[];
}

/** Later sessions and runs mostly bring the same conditions and logpoints again. */
const answers = new Map<string, CompilerAnswer>();

/** A compile error ends the process that meets it, so another PHP of the same version meets it first. */
export class CompileCheck {
  readonly #engine: Engine;
  readonly #container: Container;
  #canStartChild = true;
  #canUseContainer = true;

  constructor(engine: Engine, container: Container) {
    this.#engine = engine;
    this.#container = container;
  }

  /** Each round gives the other PHP outlines of the classes that it lacked in the last. */
  async check(job: CompileJob): Promise<CompileVerdict> {
    const needed = new Set<string>();
    let outlines: ClassStatements = {};
    while (true) {
      const answer = await this.#recall(job, outlines);
      if (!answer) return { body: await likeliestBody(job) };
      if (answer.lacking.every((name) => needed.has(name))) {
        return answer.error === null
          ? { body: bodyOf(job.code, answer.cut) }
          : { error: toText(answer.error) };
      }
      for (const name of answer.lacking) needed.add(name);
      outlines = await this.#outlinesOf([...needed]);
    }
  }

  /** This loads the classes, as the code itself is about to. */
  async #outlinesOf(classes: readonly string[]): Promise<ClassStatements> {
    const found = await this.#engine.call<Record<Bytes, Bytes>>(PARENTS.call("outlines", classes));
    return Object.fromEntries(Object.entries(found ?? {}).map((pair) => pair.map(toText)));
  }

  async #recall(job: CompileJob, outlines: ClassStatements): Promise<CompilerAnswer | undefined> {
    const key = JSON.stringify([this.#engine.info.phpVersion, job, outlines]);
    const answer = answers.get(key) ?? await this.#ask(job, outlines);
    if (answers.size >= ANSWERS_KEPT) answers.clear();
    if (answer) answers.set(key, answer);
    return answer;
  }

  /** `undefined` where no PHP of this version can be started. */
  async #ask(job: CompileJob, outlines: ClassStatements): Promise<CompilerAnswer | undefined> {
    const input = [
      job.prelude,
      job.code,
      cutsOf(job),
      job.mayBeStatements,
      job.declarations,
      outlines,
    ];
    if (this.#canStartChild) {
      const output = await this.#engine.call<Bytes | null>(COMPILER.call("run", SCRIPT, input));
      if (output) return this.#answerIn(output);
      this.#canStartChild = false;
    }
    if (!this.#canUseContainer) return undefined;
    try {
      const { stdout } = await this.#container.php(SCRIPT, [toPhp(input)], CONTAINER_WAIT);
      const answer = this.#answerIn(stdout);
      this.#canUseContainer = answer !== undefined;
      return answer;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#canUseContainer = false;
      return undefined;
    }
  }

  #answerIn(output: string): CompilerAnswer | undefined {
    const [, version, encoded = ""] = /^xdbg-compiled (\S+) (\S+)/m.exec(output) ?? [];
    if (!this.#engine.info.phpVersion.startsWith(`${version}.`)) return undefined;
    const { cut = null, error = null, lacking = [] } = Object(unserialize(fromBase64(encoded)));
    return { cut, error, lacking: lacking.map(toText) };
  }
}

/** Where the last expression may begin. These are only candidates: a wrong one does not parse. */
function cutsOf({ code, mayBeStatements }: CompileJob): number[] {
  const ends = mayBeStatements ? [...toBytes(code).matchAll(/[;}]/g)] : [];
  return [0, ...ends.slice(-CUTS_TRIED).reverse().map(({ index }) => index + 1)];
}

export function bodyOf(code: string, cut: number | null): string {
  if (cut === null) return `${code}\n;`;
  const bytes = toBytes(code);
  return `${toText(bytes.slice(0, cut))}return (${toText(bytes.slice(cut))}\n);`;
}

/** Without a second PHP, our own parser chooses. The process itself survives a syntax error. */
async function likeliestBody(job: CompileJob): Promise<string> {
  for (const cut of cutsOf(job)) {
    const body = bodyOf(job.code, cut);
    if ((await parse(`<?php ${body}`)).isComplete) return body;
  }
  return bodyOf(job.code, job.mayBeStatements ? null : 0);
}
