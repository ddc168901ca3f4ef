import { type WaitOptions, withDeadline } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import { nearest } from "../../suggest.ts";
import {
  type ClassDeclaration,
  type FunctionDeclaration,
  shortName,
  type Span,
} from "../../php/source/declarations.ts";
import { type Method, MethodTables } from "./methods.ts";
import { type Area, sameName, SourceSearch } from "./search.ts";
import { SourceTree } from "./source-tree.ts";

export interface FunctionName {
  readonly className?: string;
  readonly name: string;
}

export interface ResolvedFunction {
  /** The canonical spelling, such as `App\Cart::total`. */
  readonly display: string;
  /** Every name that Xdebug's call breakpoints need, to catch all calls. */
  readonly engineNames: readonly string[];
  /** The bodies meant. The names also catch overriding methods. Empty when unknown. */
  readonly declarations: readonly Span[];
  /** Every call of those bodies is meant, and not only those through one class that inherits them. */
  readonly isEveryCall?: boolean;
  /** For an inherited static method: the class through which it must be called, or through its heirs. */
  readonly calledClass?: string;
  /** Why it was not found. It may still be built in, or exist only in the container. */
  readonly problem?: string;
}

const WORD = String.raw`[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*`;
const HOOK = String.raw`\$${WORD}::[gs]et`;
const SPELLING = new RegExp(
  String
    .raw`^\\?(${WORD}(?:\\${WORD})*)(?:\s*(?:::|->)\s*(${WORD}|${HOOK}))?\s*(?:\(\s*(?:\.\.\.)?\s*\))?$`,
);
const MAX_LISTED = 8;
const SEARCH_WAIT: WaitOptions = { timeoutMs: 60_000 };

export function parseFunctionName(spelling: string): FunctionName {
  const [, first, method] = SPELLING.exec(spelling.trim().replace(/\\+/g, "\\")) ?? [];
  if (first === undefined) {
    throw new Failure(
      `Cannot find the function ${JSON.stringify(spelling)}: that is not a function's name. ` +
        String.raw`Write it like App\Cart::total or App\slugify.`,
    );
  }
  return method === undefined ? { name: first } : { className: first, name: method };
}

/** Finds functions and methods in the project's source, however they are spelled. */
export class FunctionIndex {
  readonly #tree: SourceTree;
  readonly #toContainer: (hostFile: string) => string | undefined;

  /** `toContainer` is needed because Xdebug names an anonymous class after its file. */
  constructor(
    hostFolders: readonly string[],
    toContainer: (hostFile: string) => string | undefined = (hostFile) => hostFile,
  ) {
    this.#tree = new SourceTree(hostFolders);
    this.#toContainer = toContainer;
  }

  /** The files that were read before the wait ended stay known, so a second call gets further. */
  async resolve(spelling: string, wait: WaitOptions = SEARCH_WAIT): Promise<ResolvedFunction> {
    const { className, name } = parseFunctionName(spelling);
    return await withDeadline(
      (signal) => {
        const search = new SourceSearch(this.#tree, signal);
        const lookup = new FunctionLookup(search, spelling.trim(), this.#toContainer);
        return className === undefined ? lookup.function(name) : lookup.method(className, name);
      },
      wait,
      {
        what: `search the project for ${spelling.trim()}`,
        advice: "Call again to go on, or give a file and a line.",
      },
    );
  }
}

class FunctionLookup {
  readonly #search: SourceSearch;
  readonly #tables: MethodTables;
  readonly #spelling: string;
  readonly #toContainer: (hostFile: string) => string | undefined;

  constructor(
    search: SourceSearch,
    spelling: string,
    toContainer: (hostFile: string) => string | undefined,
  ) {
    this.#search = search;
    this.#tables = new MethodTables(search);
    this.#spelling = spelling;
    this.#toContainer = toContainer;
  }

  async function(name: string): Promise<ResolvedFunction> {
    for (const area of ["project", "vendor"] satisfies Area[]) {
      const { functions } = await this.#search.mentioning(area, "function", name);
      const matches = this.#matching(functions, name);
      const display = this.#theOnly(matches.map((match) => match.name));
      if (display === undefined) continue;
      const declarations = matches.map(({ span }) => span);
      return { display, engineNames: [display], declarations, isEveryCall: true };
    }
    const { classes } = await this.#search.mentioning("project", "method", name);
    const methods = classes.filter(({ isAnonymous }) => !isAnonymous).flatMap((holder) =>
      holder.methods.filter((method) => sameName(method.name, name))
        .map((method) => `${holder.name}::${method.name}`)
    );
    const { functions } = await this.#search.resembling("function", name);
    const meant = methods.length > 0
      ? listed([...new Set(methods)], " or ")
      : closestTo(name, functions);
    return {
      display: name,
      // Built-in functions are all in lower case.
      engineNames: name.includes("\\") ? [name] : [...new Set([name, name.toLowerCase()])],
      declarations: [],
      problem: `no function ${name} in the project${suggesting(meant)}`,
    };
  }

  async method(className: string, name: string): Promise<ResolvedFunction> {
    const { classes, areas } = await this.#findClasses(className);
    const found: { owner: ClassDeclaration; method: Method }[] = [];
    for (const owner of classes) {
      const method = (await this.#tables.of(owner)).methods.get(name.toLowerCase());
      if (method) found.push({ owner, method });
    }
    const display = this.#theOnly(
      found.map(({ owner, method }) => `${owner.name}::${method.name}`),
    );
    if (display === undefined) return this.#missingMethod(classes, areas, className, name);

    const engineNames = new Set<string>();
    const bodies = new Set<FunctionDeclaration>();
    for (const { owner, method } of found) {
      for (const [runtime, target] of await this.#targets(owner, method, areas)) {
        for (const engineName of this.#engineNames(runtime, target)) engineNames.add(engineName);
        bodies.add(target.declaration);
      }
    }
    const declarations = [...bodies].map(({ span }) => span);
    const isEveryCall = found.every(({ owner, method }) =>
      owner.methods.includes(method.declaration)
    );
    if (engineNames.size > 0) {
      const calledClass = found.find(({ owner, method }) =>
        method.declaration.isStatic && method.declaration.hasBody && method.holder !== owner
      )?.owner.name;
      return { display, engineNames: [...engineNames], declarations, isEveryCall, calledClass };
    }
    const problem = `no class in the project implements or uses ${display}`;
    return { display, engineNames: [display], declarations, problem };
  }

  /** Vendor code does not extend the project's, so only its own classes need it searched. */
  async #findClasses(name: string): Promise<{ classes: ClassDeclaration[]; areas: Area[] }> {
    const search = this.#search;
    const own = this.#matching((await search.mentioning("project", "class", name)).classes, name);
    if (own.length > 0) return { classes: own, areas: ["project"] };
    let classes = this.#matching((await search.namedAfter(name)).classes, name);
    if (classes.length === 0) {
      classes = this.#matching((await search.mentioning("vendor", "class", name)).classes, name);
    }
    return { classes, areas: ["project", "vendor"] };
  }

  /** Each class through which a body that is meant can be called, with that body. */
  async #targets(
    owner: ClassDeclaration,
    method: Method,
    areas: readonly Area[],
  ): Promise<[ClassDeclaration, Method][]> {
    const { hasBody, isStatic } = method.declaration;
    if (owner.isFinal || hasBody && isStatic && !owner.isTrait) return [[owner, method]];
    const targets: [ClassDeclaration, Method][] = [];
    for (const runtime of [owner, ...await this.#search.descendants(owner.name, areas)]) {
      if (runtime.isInterface || runtime.isTrait && !isStatic) continue;
      // A class that overrides the method still reaches it through `parent::`.
      if (hasBody) {
        targets.push([runtime, { ...method, holder: isStatic ? runtime : method.holder }]);
      }
      if (hasBody && !owner.isTrait) continue;
      for (const other of (await this.#tables.of(runtime)).methods.values()) {
        const isMeant = hasBody
          ? other.declaration === method.declaration
          : other.declaration.hasBody && sameName(other.name, method.name);
        if (isMeant) targets.push([runtime, other]);
      }
    }
    return targets;
  }

  /** Xdebug goes by the object's class, but for a static call by the class that holds the method. */
  #engineNames(runtime: ClassDeclaration, { name, declaration, holder }: Method): string[] {
    if (declaration.isStatic) return [`${holder.name}::${name}`];
    const names = [`${runtime.name}::${name}`];
    if (!holder.isAnonymous) return names;
    // Its own methods go by its place. Xdebug 3.0 and 3.4 match no name for inherited ones.
    const { hostFile, line, endLine } = holder.span;
    const file = this.#toContainer(hostFile) ?? hostFile;
    return [...names, `{anonymous-class:${file}:${line}-${endLine}}::${name}`];
  }

  async #missingMethod(
    classes: readonly ClassDeclaration[],
    areas: readonly Area[],
    given: string,
    name: string,
  ): Promise<ResolvedFunction> {
    const className = this.#theOnly(classes.map((owner) => owner.name)) ?? given;
    const owners = [className];
    for (const heir of await this.#search.descendants(className, areas)) owners.push(heir.name);
    let problem: string;
    if (classes[0]) {
      const { methods, unknown } = await this.#tables.of(classes[0]);
      const names = [...methods.values()].map((method) => method.name);
      const meant = names.find((each) => each.startsWith(`$${name}::`)) ?? nearest(name, names);
      const doubt = unknown.length > 0 ? `, unless it has it from ${listed(unknown, " or ")}` : "";
      problem = `${className} has no method ${name}${doubt}${suggesting(meant)}`;
    } else {
      const similar = (await this.#search.resembling("class", given)).classes;
      problem = `no class ${given} in the project${suggesting(closestTo(given, similar))}`;
    }
    const engineNames = [...new Set(owners)].map((owner) => `${owner}::${name}`);
    return { display: `${className}::${name}`, engineNames, declarations: [], problem };
  }

  /** A full name wins over one that only ends so. A leading backslash asks for a full name. */
  #matching<T extends { readonly name: string }>(declared: readonly T[], name: string): T[] {
    const exact = declared.filter((candidate) => sameName(candidate.name, name));
    if (exact.length > 0 || this.#spelling.startsWith("\\")) return exact;
    const ending = `\\${name.toLowerCase()}`;
    return declared.filter((candidate) => candidate.name.toLowerCase().endsWith(ending));
  }

  #theOnly(matches: readonly string[]): string | undefined {
    const distinct = [...new Set(matches)].sort();
    if (distinct.length <= 1) return distinct[0];
    throw new Failure(
      `Cannot tell what ${this.#spelling} means: it matches ${listed(distinct, ", ")}. ` +
        "Give the full name, starting with a backslash.",
    );
  }
}

function listed(names: readonly string[], separator: string): string {
  const more = names.length > MAX_LISTED ? [`${names.length - MAX_LISTED} more`] : [];
  return [...names.slice(0, MAX_LISTED), ...more].join(separator);
}

function suggesting(meant: string | undefined): string {
  return meant === undefined ? "" : `; did you mean ${meant}?`;
}

/** The declared name that is nearest by its last part, and among those by the whole. */
function closestTo(
  name: string,
  declared: readonly { readonly name: string }[],
): string | undefined {
  const names = declared.map((candidate) => candidate.name);
  const short = nearest(shortName(name), names.map(shortName));
  const candidates = names.filter((candidate) => shortName(candidate) === short);
  return nearest(name, candidates) ?? candidates[0];
}
