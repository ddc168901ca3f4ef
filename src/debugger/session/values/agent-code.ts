import { type Bytes, toText } from "../../../bytes.ts";
import type { Engine } from "../../../dbgp/engine.ts";
import type { Container } from "../../../host/container.ts";
import { oversizeError } from "../../../php/code-size.ts";
import { TEMPLATES } from "../../../php/facts.ts";
import { tryParsePath } from "../../../php/path.ts";
import { CALLED_CLASS, CODE, LOADS, VIEWS } from "../../../php/readers.ts";
import { LOCALS, PhpCode, toPhp } from "../../../php/snippet.ts";
import { type CodeSurvey, surveyCode } from "../../../php/source/code-survey.ts";
import { type Import, joinNames, type Names, namesAt } from "../../../php/source/names.ts";
import { isClass, text, walk } from "../../../php/source/syntax.ts";
import { languageOf } from "../../../php/templates/line-map.ts";
import { phpInTwig } from "../../../php/templates/twig-expression.ts";
import { compiledPlace, type Place } from "../../../project/place.ts";
import type { SessionFiles } from "../session-files.ts";
import { bodyOf, CompileCheck } from "./compile-check.ts";
import { CELL_PLAN } from "./plans.ts";

type SurveyFlag = "hasSilence" | "needsCalledClass" | "mayPrint";

/** Code that is known to compile. */
export interface CheckedCode
  extends Pick<CodeSurvey, "named" | "written">, Partial<Pick<CodeSurvey, SurveyFlag>> {
  readonly namespace: string;
  /** `use` statements. */
  readonly imports: readonly string[];
  /** Statements that return its value, and the code by itself. */
  readonly body: string;
  readonly code: string;
}

export interface CodeRefusal {
  readonly error: string;
}

/** A short expression for the engine, which never throws and gives no object. */
export interface EngineCode {
  readonly php: string;
}

/** A variable with plain keys and properties compiles on any PHP, and names nothing else. */
const PLAIN_PATH =
  /^\$[A-Za-z_]\w*(->[A-Za-z_]\w*|\[(0|[1-9]\d*|'[\w -]*'|"[\w -]*"|\$[A-Za-z_]\w*)\])*$/;

const ASSIGNS = "= assigns, which would change the script. Write == to compare, " +
  "or put the assignment in parentheses";

/** The one way by which the agent's code gets into a process. The engine must be waiting. */
export class AgentCode {
  /** Where the code called exit or raised a fatal error. What PHP does after that is our doing. */
  harmedAt: Place | undefined;
  readonly #engine: Engine;
  readonly #files: SessionFiles;
  readonly #compiler: CompileCheck;
  readonly #repeated = new Map<string, Promise<EngineCode | CodeRefusal>>();
  /** By their source, the functions that the process has been given. */
  readonly #functions = new Map<string, Promise<string | CodeRefusal>>();

  constructor(engine: Engine, files: SessionFiles, container: Container) {
    this.#engine = engine;
    this.#files = files;
    this.#compiler = new CompileCheck(engine, container);
  }

  /** Readies code to run as if it stood at `place`. Code that runs many times must be an expression. */
  async check(
    given: string,
    place: Place,
    runs: "once" | "often",
  ): Promise<CheckedCode | CodeRefusal> {
    const isTwig = languageOf(place.path) === "twig";
    if (isTwig) this.#engine.declare(TEMPLATES);
    const code = (isTwig ? phpInTwig(given) : given).replace(/^\s*(<\?php\s)?/, "").replace(
      /(?<![\s;])[\s;]+$/,
      "",
    );
    const error = oversizeError(code);
    if (error) return { error };
    if (PLAIN_PATH.test(code)) {
      return { named: [], written: [], namespace: "", imports: [], body: bodyOf(code, 0), code };
    }
    const { path, line } = compiledPlace(place);
    const survey = await surveyCode(code, { path: this.#files.enginePath(path) ?? path, line });
    if (survey.exit) return { error: `${survey.exit} would end the script. Call stop for that` };
    if (survey.suspends) {
      return { error: "Fiber::suspend would let the script run on. Call run for that" };
    }
    if (survey.loadsCode) this.#engine.declare(LOADS);
    const [declared] = [...survey.declaredClasses, ...survey.declaredFunctions];
    if (declared && runs === "often") {
      return { error: `${declared} would be declared at every pass. Declare it with eval` };
    }
    const names = await this.#resolveNames(survey, compiledPlace(place));
    if ("error" in names) return names;
    const scope = { namespace: names.namespace, imports: names.imports.map(useStatement) };
    const verdict = await this.#compiler.check({
      prelude: preludeOf(scope),
      code: survey.code,
      mayBeStatements: runs === "once",
      declarations: Object.fromEntries(survey.declarations.map(([name, statement]) => [
        joinNames(names.namespace, name).toLowerCase(),
        survey.imports.map(useStatement).join("") + statement,
      ])),
    });
    if ("error" in verdict) return verdict;
    return survey.hasBareAssignment && runs === "often"
      ? { error: ASSIGNS }
      : { ...survey, ...scope, ...verdict };
  }

  /** The expression gives true, false, or as a string what the condition threw. */
  condition(text: string, place: Place): Promise<EngineCode | CodeRefusal> {
    return this.#once(["condition", text], place, async () => {
      const code = await this.check(text, place, "often");
      if ("error" in code) return code;
      return await this.#define([code], `return (bool)(${code.code}\n);`);
    });
  }

  /** The expression gives a string for each of `texts`, which `decodeAttempt` reads. */
  async cells(texts: readonly string[], place: Place): Promise<EngineCode> {
    const compiled = await this.#once(["cells", ...texts], place, async () => {
      const codes: (CheckedCode | CodeRefusal)[] = [];
      for (const text of texts) codes.push(await this.check(text, place, "often"));
      const cells = codes.map((code) =>
        "error" in code
          ? `$__xdbg[]=${toPhp(`!${code.error}`)};`
          : `try{${loadGuardOf(code.code)}$__xdbg[]=\\XdbgCode::cell((${code.code}\n),${
            toPhp(CELL_PLAN)
          },${code.hasSilence ?? false});}` +
            "catch(\\Throwable $__xdbg_error){$__xdbg[]=\\XdbgCode::failedCell($__xdbg_error);}"
      );
      const checked = codes.filter((code) => "body" in code);
      return await this.#define(checked, `$__xdbg=[];${cells.join("")}return $__xdbg;`);
    });
    return "php" in compiled ? compiled : { php: toPhp(texts.map(() => `!${compiled.error}`)) };
  }

  #once(
    texts: readonly string[],
    { path, line }: Place,
    compile: () => Promise<EngineCode | CodeRefusal>,
  ): Promise<EngineCode | CodeRefusal> {
    const key = JSON.stringify([path, line, texts]);
    let compiled = this.#repeated.get(key);
    if (!compiled) this.#repeated.set(key, compiled = compile());
    return compiled;
  }

  /** Declares a function that runs `statements` on copies of a frame's variables. */
  async #define(
    codes: readonly CheckedCode[],
    statements: string,
  ): Promise<EngineCode | CodeRefusal> {
    const namespace = codes.find((code) => code.namespace)?.namespace ?? "";
    const imports = [...new Set(codes.flatMap((code) => code.imports))];
    const written = Object.fromEntries(
      codes.flatMap((code) => code.written.map((name) => [name, 0])),
    );
    const writes = Object.keys(written).length > 0;
    const body = writes
      ? `try{${statements}}finally{\\XdbgCode::$written=\\array_intersect_key(${LOCALS.code},${
        toPhp(written)
      });}`
      : statements;
    const prelude = preludeOf({ namespace, imports });
    const closure = `return function(){\\extract(\\func_get_arg(0));${body}};`;
    let defined = this.#functions.get(prelude + closure);
    if (!defined) {
      const name = `xdbg_${crypto.randomUUID().slice(0, 8)}`;
      const full = joinNames(namespace, name);
      const call = CODE.call("define", `${prelude}function ${name}(){${closure}}`);
      defined = this.#engine.call<Bytes | null>(call).then((error) =>
        error === null ? full : { error: error ? toText(error) : "PHP could not evaluate it" }
      );
      this.#functions.set(prelude + closure, defined);
    }
    const name = await defined;
    if (typeof name !== "string") return name;
    const called = codes.some((code) => code.needsCalledClass) ? [CALLED_CLASS] : [];
    const method = codes.some((code) => code.mayPrint) ? "runCaptured" : "run";
    const run = CODE.bareCall(method, name, LOCALS, ...called);
    return { php: writes ? `[${run},\\extract(${CODE.bareCall("takeWritten")})][0]` : run };
  }

  /**
   * The code gets the file's namespace and imports. A class that is neither imported nor known in
   * that namespace is taken for a global one, since agents write `new DateTime` anywhere.
   */
  async #resolveNames(
    survey: CodeSurvey,
    { path, line }: Place,
  ): Promise<Names | CodeRefusal> {
    const { classNames, functionNames, declaredClasses, declaredFunctions } = survey;
    const hasNames =
      [classNames, functionNames, declaredClasses, declaredFunctions].flat().length > 0 ||
      /namespace/i.test(survey.code);
    const syntax = hasNames ? await (await this.#files.source(path))?.syntax() : undefined;
    const { namespace = "", imports = [] } = syntax ? namesAt(syntax, line) : {};
    const taken = [
      ...survey.imports.map(({ alias }) => alias),
      ...declaredClasses,
      ...declaredFunctions,
    ];
    const used = imports.filter(({ kind, alias }) =>
      includesName(kind === "function" ? functionNames : classNames, alias) &&
      !includesName(taken, alias)
    );
    const own = [...walk(syntax?.statements ?? [], (node) => !isClass(node))].filter(isClass);
    const known = [...taken, ...used.map(({ alias }) => alias), ...own.map((node) => text(node))];
    const open = namespace === ""
      ? []
      : [...new Map(classNames.map((name) => [name.toLowerCase(), name])).values()]
        .filter((name) => !includesName(known, name) && !this.#files.hasSibling(path, name));
    const inFull = (names: readonly string[]): string[] =>
      names.map((name) => joinNames(namespace, name));
    const existing = await this.#existing(
      inFull([...open, ...declaredClasses]),
      inFull(declaredFunctions),
    );
    const twice = inFull([...declaredClasses, ...declaredFunctions]).find((name) =>
      existing.includes(name)
    );
    if (twice) return { error: `${twice} is already declared. Choose another name` };
    const globals = open.filter((name) => !existing.includes(joinNames(namespace, name)))
      .map((name): Import => ({ kind: "class", name, alias: name }));
    return { namespace, imports: [...used, ...globals] };
  }

  async #existing(classes: readonly string[], functions: readonly string[]): Promise<string[]> {
    if (classes.length + functions.length === 0) return [];
    const found = await this.#engine.call<Bytes[]>(CODE.call("existing", classes, functions));
    return (found ?? []).map(toText);
  }
}

/** A path reads as harmless, and yet an ORM may run a query for it. */
function loadGuardOf(code: string): string {
  const path = PLAIN_PATH.test(code) && code.includes("->") ? tryParsePath(code) : undefined;
  if (!path) return "";
  const keys = path.keys.map((key) =>
    typeof key === "string"
      ? PhpCode.ofBytes(key)
      : new PhpCode(`(string)(${toText(key.variable)}??'')`)
  );
  return `${VIEWS.bareCall("refuseLoad", new PhpCode(`${toText(path.root)}??null`), keys)};`;
}

export function preludeOf(
  { namespace, imports }: Pick<CheckedCode, "namespace" | "imports">,
): string {
  return `${namespace && `namespace ${namespace};`}${imports.join("")}`;
}

function useStatement({ kind, name, alias }: Import): string {
  return `use ${kind === "class" ? "" : `${kind} `}${name} as ${alias};`;
}

function includesName(names: readonly string[], name: string): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}
