import type { ClassDeclaration, FunctionDeclaration } from "../../php/source/declarations.ts";
import { sameName, type SourceSearch } from "./search.ts";

/** A method as one class has it. */
export interface Method {
  /** What the class calls it, which for a trait's method may be an alias. */
  readonly name: string;
  readonly declaration: FunctionDeclaration;
  /** The class that declares it, or that took it from a trait. */
  readonly holder: ClassDeclaration;
}

export interface MethodTable {
  /** By name in lower case. */
  readonly methods: ReadonlyMap<string, Method>;
  /** Ancestors and traits whose source is not on the host, and which may add more. */
  readonly unknown: readonly string[];
}

/** Works out which methods classes have, by PHP's rules: their own, then traits', then parents'. */
export class MethodTables {
  readonly #search: SourceSearch;
  readonly #tables = new Map<ClassDeclaration, MethodTable>();

  constructor(search: SourceSearch) {
    this.#search = search;
  }

  async of(holder: ClassDeclaration): Promise<MethodTable> {
    const known = this.#tables.get(holder);
    if (known) return known;
    const methods = new Map<string, Method>();
    const unknown: string[] = [];
    // Stored before it is filled, so that a class that inherits from itself ends the recursion.
    this.#tables.set(holder, { methods, unknown });

    const add = (method: Method): void => {
      const key = method.name.toLowerCase();
      const present = methods.get(key);
      const fulfils = !present?.declaration.hasBody && method.declaration.hasBody &&
        method.holder === holder;
      if (!present || fulfils) methods.set(key, method);
    };
    const inherit = async (name: string): Promise<Method[]> => {
      const [base] = await this.#search.classes(name);
      const table = base ? await this.of(base) : { methods: new Map(), unknown: [name] };
      unknown.push(...table.unknown.filter((missing) => !unknown.includes(missing)));
      return [...table.methods.values()];
    };

    for (const declaration of holder.methods) add({ name: declaration.name, declaration, holder });
    for (const trait of holder.traits) {
      for (const method of await inherit(trait)) {
        for (const name of namesTaken(holder, trait, method.name)) add({ ...method, name, holder });
      }
    }
    for (const parent of holder.parents) (await inherit(parent)).forEach(add);
    return { methods, unknown };
  }
}

/** The names under which a class takes a trait's method. */
function namesTaken(user: ClassDeclaration, trait: string, method: string): string[] {
  const rules = user.traitRules.filter((rule) => sameName(rule.method, method));
  const isOurs = (named: string | undefined): boolean => !named || sameName(named, trait);
  const isPassedOver = rules.some((rule) => !rule.alias && !isOurs(rule.trait));
  const aliases = rules.flatMap((rule) => rule.alias && isOurs(rule.trait) ? [rule.alias] : []);
  return isPassedOver ? aliases : [method, ...aliases];
}
