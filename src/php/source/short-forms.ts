import { child, children, type Node, startLine, text, walk } from "./syntax.ts";

/** Most files have neither form, and need no walk through their tree. */
const MAY_HAVE_ONE = /\|>|(?<![\w>:$])set\s*[{(=]/;

/** Rewrites pipes and `set` hooks, in place, into the longer forms that PHP compiles them as. */
export function expandShortForms(statements: readonly Node[], source: string): void {
  for (const node of MAY_HAVE_ONE.test(source) ? [...walk(statements)] : []) {
    if (node.kind === "bin" && node.type === "|>") expandPipe(node);
    for (const hook of children(node, "hooks")) {
      if (text(hook) === "set") expandSetHook(hook, node);
    }
  }
}

/** `$a |> f(...)` is `f($a)`. `stageLine` is where PHP halts before that call. */
function expandPipe(pipe: Node): void {
  const [operand, callable] = children(pipe, "left", "right");
  if (!operand || !callable) return;
  const isNamed = child(callable, "arguments")?.kind === "variadicplaceholder";
  for (const field of ["type", "left", "right"]) Reflect.deleteProperty(pipe, field);
  Object.assign(pipe, {
    kind: "call",
    arguments: [operand],
    what: isNamed ? callable.what : callable,
    stageLine: startLine(callable),
  });
}

/** `set => X` is `set($value) { $this->name = X; }`. */
function expandSetHook(hook: Node, property: Node): void {
  const [{ loc }, body] = [hook, child(hook, "body")];
  const parameter = child(hook, "parameter") ?? { kind: "parameter", name: "value", loc };
  Reflect.deleteProperty(hook, "parameter");
  Object.assign(hook, { arguments: [parameter] });
  if (!body || body.kind === "block") return;
  const left = {
    kind: "propertylookup",
    what: { kind: "variable", name: "this", loc },
    offset: { kind: "identifier", name: text(property), loc },
    loc,
  };
  const expression = { kind: "assign", left, right: body, operator: "=", loc };
  const statement = { kind: "expressionstatement", expression, loc };
  Object.assign(hook, { body: { kind: "block", children: [statement], loc } });
}
