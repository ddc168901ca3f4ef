import assert from "node:assert/strict";
import { expressionOf } from "../../src/php/source/expressions.ts";
import { Flow } from "../../src/php/source/flow.ts";
import { parse } from "../../src/php/source/parse.ts";
import { child, walk } from "../../src/php/source/syntax.ts";

/** Each form, with the kinds of the nodes that must come of it, parents first. */
const FORMS = {
  "clone($a);": "clone variable",
  "clone new A;": "clone new name",
  "clone ($a ?? $b);": "clone bin variable variable",
  "clone (new A)->b;": "clone propertylookup new name identifier",
  "clone($a, withProperties: $b);": "clone variable variable",
  "clone $a === $b;": "bin clone variable variable",
  "(new A)->b = 1;": "assign propertylookup new name identifier number",
  "($a ?? $b)->c++;": "post propertylookup bin variable variable identifier",
  "($a)[0] . $b;": "bin offsetlookup variable number variable",
  "f(...$a, b: 1);": "call name variadic variable namedargument number",
  "exit(status: 1);": "exit number",
  'die("a $b");': "exit encapsed encapsedpart string encapsedpart variable",
  "f()::DEFAULT->b;": "propertylookup staticlookup call name identifier identifier",
  "(void) f();": "cast call name",
  "$a instanceof ($b);": "bin variable variable",
  "match ($a) { default, => 1 };": "match variable matcharm number",
  "$a . $b |> f(...) < 1;": "bin call bin variable variable name number",
};

for (const [code, kinds] of Object.entries(FORMS)) {
  Deno.test(`the syntax tree of ${code}`, async () => {
    const { statements, isComplete } = await parse(`<?php ${code}`);
    assert.ok(isComplete);
    assert.equal([...walk(statements)].slice(1).map(({ kind }) => kind).join(" "), kinds);
  });
}

Deno.test("newer declarations, and older offsets and lists, leave a file whole", async () => {
  for (
    const code of [
      "class A { function __construct(final public int $a, public final int $b) {} }",
      "class A { public ?int $a = null { get => 1; } public B $b = B::C { set => $value; } }",
      "foreach ($a as list($b, list($c, $d))) {} list($e) = $f;",
      "class A { public (B&C)|null $a; var int $b; var $c; static (B&C)|D $d; }",
      "interface A { public ?int $a { get; } public array $b { get; set; } public $c { get; } }",
      "interface A { public \\B\\C $a { get; } const D = 1; public function e(); }",
      "class A { public private(set) int $a; function __construct(public (B&C)|D $b, private(set) E $e) {} }",
      "enum A: int { case B = 1; public const C = 2; static function d() {} }",
      "echo $text{0};",
    ]
  ) assert.ok((await parse(`<?php ${code}`)).isComplete, code);
});

Deno.test("a pipe reads as the calls that PHP makes of it", async () => {
  const source = "<?php $a |> trim(...) |> $this->clean(...) |> $last;";
  const [statement] = (await parse(source)).statements;
  const last = expressionOf(child(statement, "expression"), source);
  const [clean] = last.args;
  const [trim] = clean.args;
  assert.deepEqual(
    [last.name, clean.name, clean.receiver.name, trim.name, trim.args[0].name],
    ["", "clean", "$this", "trim", "$a"],
  );
});

// The lines are those at which Xdebug 3.5 halts on PHP 8.5.
Deno.test("PHP halts before each call of a pipe, within one pass of its line", async () => {
  const { statements } = await parse(`<?php
$slug = $title
    |> trim(...)
    |> strtolower(...);
$size = $title |> trim(...) |> strlen(...);
$word = 'abc'
    |> strrev(...);
while ($size |> more(...)) {
    $size--;
}`);
  const [file] = new Flow(statements).around(2);
  const halts = [];
  let position = file.entryAt(2);
  for (const line of [3, 4, 5, 5, 5, 7, 8, 8, 9, 8, 9]) {
    const moves = file.movesTo(position, line);
    assert.ok(moves.every(({ to }) => to.line === line) && moves.length > 0, `a move to ${line}`);
    halts.push(moves[0].isSamePass ? "same" : line);
    position = moves.map(({ to }) => to);
  }
  assert.deepEqual(halts, [3, 4, 5, "same", "same", 7, 8, "same", 9, 8, 9]);
});
