/** Valid PHP that php-parser refuses. One such form would cost a whole file its syntax tree. */

type TokenKind = number | string;

interface ParsedNode {
  readonly kind: string;
  readonly value?: ParsedNode;
  parenthesizedExpression?: boolean;
}

/** The members of the library's parser that are used here. Its own types leave them out. */
interface LibraryParser {
  token: TokenKind;
  innerList: boolean;
  version: number;
  readonly tok: Readonly<Record<`T_${string}`, number>>;
  readonly lexer: {
    castKeywords: Record<string, TokenKind>;
    readonly offset: number;
    readonly _input: string;
  };
  readonly ast: { constructor: { precedence: Record<string, number> } };
  next(): LibraryParser;
  peek(): TokenKind;
  text(): string;
  node(kind: string): (...fields: unknown[]) => ParsedNode;
  raiseError(message: string, ...details: unknown[]): unknown;
  handleDereferencable(node: ParsedNode): ParsedNode;
  recursive_variable_chain_scan(node: ParsedNode, ...flags: boolean[]): ParsedNode;
  read_argument_list(): ParsedNode[];
  read_class_name_reference(): ParsedNode;
  read_exit_expr(): ParsedNode | null;
  read_expr(): ParsedNode;
  read_expr_item(): ParsedNode;
  read_foreach_variable(): ParsedNode;
  read_match_arm_conds(): ParsedNode[] | null;
  read_member_flags(isInInterface: boolean): unknown;
  read_promoted(): unknown;
  read_static_getter(owner: null): { readonly offset: ParsedNode };
  read_variable_list(...details: unknown[]): unknown;
  read_what(isStatic?: boolean): ParsedNode;
}

const MEMBERS = new Set(["propertylookup", "staticlookup", "offsetlookup"]);
const ASSIGNMENTS = new Set("= += -= *= **= /= .= %= &= |= ^= <<= >>= ??=".split(" "));

/** Changes this one parser, apart from the table of precedences, which all share. */
export function fillGaps(library: object): void {
  const parser = library as LibraryParser;
  allowAnyClone(parser);
  allowWritesToAnyMember(parser);
  allowNamedArguments(parser);
  allowAnyClassMember(parser);
  allowNestedLists(parser);
  allowAnyPropertyType(parser);
  if (parser.version < 800) return;
  allowPhp8Expressions(parser);
  allowPhp8Properties(parser);
}

/** The parser clones only what begins with a variable or a name, so not even `clone($a)`. */
function allowAnyClone(parser: LibraryParser): void {
  const readItem = parser.read_expr_item.bind(parser);
  parser.read_expr_item = (): ParsedNode => {
    if (parser.token !== parser.tok.T_CLONE) return readItem();
    const clone = parser.node("clone");
    if (parser.next().token !== "(") return clone(parser.read_expr_item(), null);
    const [object, properties] = parser.read_argument_list().map(valueOf);
    if (!object || properties) return clone(object, properties);
    object.parenthesizedExpression = true;
    return clone(parser.handleDereferencable(object), null);
  };
}

/** The parser takes no `(new Cart)->total = 1`, nor any write to a member of something in brackets. */
function allowWritesToAnyMember(parser: LibraryParser): void {
  const readItem = parser.read_expr_item.bind(parser);
  parser.read_expr_item = (): ParsedNode => {
    if (parser.token !== "(" && parser.token !== parser.tok.T_NEW) return readItem();
    const [assign, post] = [parser.node("assign"), parser.node("post")];
    const target = readItem();
    const operator = parser.text();
    if (!MEMBERS.has(target?.kind)) return target;
    if (ASSIGNMENTS.has(operator)) return assign(target, parser.next().read_expr(), operator);
    if (operator !== "++" && operator !== "--") return target;
    parser.next();
    return post(operator[0], target);
  };
}

/** `f(...$all, key: 1)` and `exit(status: 1)`. */
function allowNamedArguments(parser: LibraryParser): void {
  const raise = parser.raiseError.bind(parser);
  parser.raiseError = (message, ...details): unknown =>
    message.endsWith("after a variadic argument") ? undefined : raise(message, ...details);
  parser.read_exit_expr = (): ParsedNode | null =>
    parser.token === "(" ? parser.read_argument_list().map(valueOf)[0] ?? null : null;
}

/** `$this->kind()::DEFAULT`: further along a chain, the parser takes fewer names than at its start. */
function allowAnyClassMember(parser: LibraryParser): void {
  const readWhat = parser.read_what.bind(parser);
  parser.read_what = (isStatic): ParsedNode =>
    isStatic ? parser.read_static_getter(null).offset : readWhat();
}

/** `foreach ($rows as list($id, list($x, $y)))`. */
function allowNestedLists(parser: LibraryParser): void {
  const readVariable = parser.read_foreach_variable.bind(parser);
  parser.read_foreach_variable = (): ParsedNode => {
    parser.innerList = true;
    const variable = readVariable();
    parser.innerList = false;
    return variable;
  };
}

/** `var int $a` and `(A&B)|null $a`. In an interface, the parser takes only a type that is a plain name. */
function allowAnyPropertyType(parser: LibraryParser): void {
  const { T_CASE, T_CONST, T_FUNCTION, T_PUBLIC = 0, T_STRING = 0, T_VAR } = parser.tok;
  const readFlags = parser.read_member_flags.bind(parser);
  const readList = parser.read_variable_list.bind(parser);
  let first: TokenKind | undefined;
  parser.read_member_flags = (isInInterface): unknown => {
    if (parser.token === T_VAR) parser.token = T_PUBLIC;
    const before = parser.lexer.offset;
    const flags = withModifiers(parser, () => readFlags(isInInterface));
    const isProperty = parser.lexer.offset > before &&
      ![T_CASE, T_CONST, T_FUNCTION].some((token) => token === parser.token);
    // Any class body takes a plain name for the start of a property.
    if (isProperty) [first, parser.token] = [parser.token, T_STRING];
    return flags;
  };
  parser.read_variable_list = (...details): unknown => {
    [parser.token, first] = [first ?? parser.token, undefined];
    return readList(...details);
  };
}

/** From version 8.4 on, the parser takes any bracket after `public` for the start of `(set)`. */
function withModifiers(parser: LibraryParser, read: () => unknown): unknown {
  const { version, lexer } = parser;
  const isAsymmetric = /^[\sa-z]*\(set\)/i.test(
    lexer._input.slice(lexer.offset, lexer.offset + 80),
  );
  if (!isAsymmetric) parser.version = Math.min(version, 803);
  const flags = read();
  parser.version = version;
  return flags;
}

/** `(void)`, the rank of `|>`, `instanceof ($name)`, and a comma after a `match`'s `default`. */
function allowPhp8Expressions(parser: LibraryParser): void {
  parser.lexer.castKeywords.void = parser.tok.T_UNSET_CAST ?? "";
  const { precedence } = parser.ast.constructor;
  precedence["|>"] = ((precedence["<"] ?? 0) + (precedence["<<"] ?? 0)) / 2;
  const readClass = parser.read_class_name_reference.bind(parser);
  parser.read_class_name_reference = (): ParsedNode =>
    parser.token === "(" ? parser.read_expr_item() : readClass();
  const readConditions = parser.read_match_arm_conds.bind(parser);
  parser.read_match_arm_conds = (): ParsedNode[] | null => {
    if (parser.token === parser.tok.T_DEFAULT && parser.peek() === ",") {
      parser.next().token = parser.tok.T_DEFAULT;
    }
    return readConditions();
  };
}

/** A `final` promoted property, and hooks after a default, whose brace is no offset from PHP 8 on. */
function allowPhp8Properties(parser: LibraryParser): void {
  const readPromoted = parser.read_promoted.bind(parser);
  const skipFinal = (): unknown => parser.token === parser.tok.T_FINAL && parser.next();
  parser.read_promoted = (): unknown => {
    skipFinal();
    const flags = withModifiers(parser, readPromoted);
    skipFinal();
    return flags;
  };
  const readChain = parser.recursive_variable_chain_scan.bind(parser);
  parser.recursive_variable_chain_scan = (node, ...flags): ParsedNode =>
    parser.token === "{" ? node : readChain(node, ...flags);
}

function valueOf(argument: ParsedNode): ParsedNode | undefined {
  return argument.kind === "namedargument" ? argument.value : argument;
}
