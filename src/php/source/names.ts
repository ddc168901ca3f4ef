import { children, type Node, startLine, type Syntax, text } from "./syntax.ts";

export interface Import {
  readonly kind: "class" | "function" | "const";
  readonly alias: string;
  /** In full, without a leading backslash. */
  readonly name: string;
}

/** What gives a name its meaning at some place in a file. */
export interface Names {
  readonly namespace: string;
  readonly imports: readonly Import[];
}

/** All imports of the namespace that `line` lies in, also those further down. */
export function namesAt({ statements }: Syntax, line: number): Names {
  const namespaces = statements.filter(({ kind }) => kind === "namespace");
  const own = namespaces.findLast((node) => startLine(node) <= line) ?? namespaces[0];
  return {
    namespace: joinNames(text(own)),
    imports: importsAmong(own ? children(own, "children") : statements),
  };
}

export function importsAmong(statements: readonly Node[]): Import[] {
  return statements.filter(({ kind }) => kind === "usegroup").flatMap((group) =>
    children(group, "items").map((item): Import => {
      const type = item.type ?? group.type;
      const name = joinNames(text(group), text(item));
      return {
        kind: type === "function" || type === "const" ? type : "class",
        alias: text(item, "alias") || name.slice(name.lastIndexOf("\\") + 1),
        name,
      };
    })
  );
}

export function joinNames(...parts: readonly string[]): string {
  return parts.flatMap((part) => part.split("\\")).filter((part) => part !== "").join("\\");
}

/** The class that a name in the source stands for, without a leading backslash. */
export function fullClassName(reference: Node, { namespace, imports }: Names): string {
  const name = text(reference);
  if (reference.resolution === "fqn") return joinNames(name);
  const [first = "", ...rest] = name.split("\\");
  const imported = reference.resolution !== "rn" &&
    imports.findLast(({ kind, alias }) =>
      kind === "class" && alias.toLowerCase() === first.toLowerCase()
    );
  return imported ? joinNames(imported.name, ...rest) : joinNames(namespace, name);
}
