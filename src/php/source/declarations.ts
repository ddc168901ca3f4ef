import { fullClassName, importsAmong, joinNames, type Names } from "./names.ts";
import { parse } from "./parse.ts";
import { child, children, endLine, isClass, type Node, startLine, text, walk } from "./syntax.ts";

export interface Span {
  readonly hostFile: string;
  readonly line: number;
  readonly endLine: number;
}

export interface FunctionDeclaration {
  /** With its namespace, unless it is a method. */
  readonly name: string;
  readonly span: Span;
  readonly isStatic: boolean;
  readonly hasBody: boolean;
}

/** `use T { T::method as alias; }`, or without `alias` the method that `insteadof` prefers. */
export interface TraitRule {
  readonly trait?: string;
  readonly method: string;
  readonly alias?: string;
}

/** A class, interface, trait or enum. All names are fully qualified, without a leading backslash. */
export interface ClassDeclaration {
  /** An anonymous class has the name that PHP 8 gives it, such as `App\Base@anonymous`. */
  readonly name: string;
  readonly span: Span;
  readonly isAnonymous: boolean;
  readonly isFinal: boolean;
  readonly isTrait: boolean;
  readonly isInterface: boolean;
  /** The parent class first, then the interfaces. */
  readonly parents: readonly string[];
  readonly traits: readonly string[];
  readonly traitRules: readonly TraitRule[];
  readonly methods: readonly FunctionDeclaration[];
}

export interface Declarations {
  readonly classes: readonly ClassDeclaration[];
  readonly functions: readonly FunctionDeclaration[];
}

export function shortName(name: string): string {
  return name.slice(name.lastIndexOf("\\") + 1);
}

/** What a file declares, at any depth, as far as it can be parsed. */
export async function declarationsIn(source: string, hostFile: string): Promise<Declarations> {
  const { statements } = await parse(source);
  const namespaces = statements.filter(({ kind }) => kind === "namespace");
  const sections = [
    { name: "", body: statements.filter(({ kind }) => kind !== "namespace") },
    ...namespaces.map((node) => ({ name: text(node), body: children(node, "children") })),
  ];
  const classes: ClassDeclaration[] = [];
  const functions: FunctionDeclaration[] = [];
  for (const { name, body } of sections) {
    const scope: Names = { namespace: name, imports: importsAmong(body) };
    for (const node of walk(body)) {
      if (isClass(node)) classes.push(readClass(node, scope, hostFile));
      if (node.kind === "function") {
        functions.push(readFunction(node, joinNames(scope.namespace, text(node)), hostFile));
      }
    }
  }
  return { classes, functions };
}

function spanOf(node: Node, hostFile: string): Span {
  return { hostFile, line: startLine(child(node, "name") ?? node), endLine: endLine(node) };
}

function readFunction(node: Node, name: string, hostFile: string): FunctionDeclaration {
  return {
    name,
    span: spanOf(node, hostFile),
    isStatic: node.isStatic === true,
    hasBody: child(node, "body") !== undefined,
  };
}

function readClass(node: Node, scope: Names, hostFile: string): ClassDeclaration {
  const members = children(node, "body");
  const uses = members.filter(({ kind }) => kind === "traituse");
  const parents = children(node, "extends", "implements").map((name) => fullClassName(name, scope));
  const isAnonymous = node.isAnonymous === true;
  return {
    name: isAnonymous
      ? `${parents[0] ?? "class"}@anonymous`
      : joinNames(scope.namespace, text(node)),
    span: spanOf(node, hostFile),
    isAnonymous,
    isFinal: node.isFinal === true || node.kind === "enum",
    isTrait: node.kind === "trait",
    isInterface: node.kind === "interface",
    parents,
    traits: uses.flatMap((use) => children(use, "traits")).map((name) =>
      fullClassName(name, scope)
    ),
    traitRules: uses.flatMap((use) => children(use, "adaptations"))
      .filter((rule) => rule.kind === "traitprecedence" || text(rule, "as") !== "")
      .map((rule) => {
        const trait = child(rule, "trait");
        return {
          trait: trait && fullClassName(trait, scope),
          method: text(rule, "method"),
          alias: text(rule, "as") || undefined,
        };
      }),
    methods: members.flatMap((member) => [
      ...member.kind === "method" ? [readFunction(member, text(member), hostFile)] : [],
      ...children(member, "properties", "arguments").flatMap((each) => readHooks(each, hostFile)),
    ]),
  };
}

/** Xdebug takes a property's hook for a method named `$total::get`. */
function readHooks(property: Node, hostFile: string): FunctionDeclaration[] {
  return children(property, "hooks").map((hook) =>
    readFunction(hook, `$${text(property)}::${text(hook)}`, hostFile)
  );
}
