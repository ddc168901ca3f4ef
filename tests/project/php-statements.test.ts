import assert from "node:assert/strict";
import * as fc from "fast-check";
import { uriFromPath } from "../../src/project/paths.ts";
import { Outline } from "../../src/php/source/statements.ts";
import { parse } from "../../src/php/source/parse.ts";
import { inProject, stopsOf } from "./php-engine.ts";

const outline = async (source) => new Outline(source.split("\n"), await parse(source));

/** A breakpoint on a line marked `#>x` must stop on a line marked `#=x`; on `#>-`, nowhere. */
const MARKED = String.raw`<?php #>first
declare(strict_types=1); #>first
namespace App; #>first
use Exception; #>first
$v = 1; #=first

/** Gives its arguments back. #>id
 */ #>id
function id( #>id
    ...$values #>id
) #>id
{ #>id
    return $values; #=id
    #>id
} #>id

interface Priced { #>-
    /** Docs. */ #>-
    function price(): int; #>-
}
abstract class Base { #>-
    const LIMIT = [ #>-
        1, #>-
    ];
    protected $items = []; #>-
    abstract function total(); #>-
    /** #>empty
     * Docs.
     * Docs.
     * Docs.
     * Docs.
     */
    function __construct( #>empty
    ) {
    } #=empty
    function add() {
        $this->items[] = 1;
        #>brace
    } #=brace
    function self() { return $this; }
    function mapped()
    {
        return array_map(function ($item) { #=mapped
            return $item;
        }, []);
    }
} #>-
class Cart extends Base { function total() {} }
$cart = new Cart(); id(); $cart->add(); $cart->mapped();

$constant = [ #=constant
    'a' => 1, 'b' => [2],
    'c' => 3,
    'd' => 4,
    'e' => 5,
    'f' => 6,
    'g' => 7,
    'h' => 8, #>constant
]; #>constant
$commented = [ #>commented
    // One.
    // Two.
    // Three.
    // Four.
    // Five.
    // Six.
    'a' => 1, #=commented
    'b' => $v, #>commented
]; #>commented
$sql = 'SELECT' #>sql
    . ' a,'
    . ' b,'
    . ' c,'
    . ' d,'
    . ' e,'
    . ' f WHERE id = '
    . $v; #=sql
[ #>list
    $a,
    $b,
    $c,
    $d,
    $e,
    $f,
] = $constant + [1, 2, 3, 4, 5, 6]; #=list
id( #=call
    1,
    2,
    3,
    4,
    5,
    6,
    $v #>call
); #>call
$cart #=chain
    ->self() #=chain
    ->self()
    ->self()
    ->self()
    ->self()
    ->self()
    ->self(); #>chain

$sorted = array_map(function ($item) { #=outer
    #>inner
    id($item); #=inner
}, [ #=closed
    1, #>outer
]);
$doubled = array_map( #=doubled
    fn($item) => #>arrow
        $item * 2, #=arrow
    [1] #>doubled
);
$object = new class { #=anonymous
    public $field; #>anonymous
    function run() { #>run
        return 1; #=run
    }
};
$object->run();

foreach ([1, 2, 3] as $n) {
    if ($n === 1 #=if
        && $v #>if
    ) {
        $a = 1;
        #>switch
    } elseif ($n === 2) { #=elseif
        $a = 2; #=elseif
    } #>switch
    else #>else
    { #>else
        $a = 3; #=else
    } #>switch
    switch (id($n)[0]) { #=switch
        case 1: #>case
        case 2: #>case
            $a = 1; #=case
            break;
        default: #>default
            $a = 2; #=default
    } #>try
    try { #>try
        // One.
        // Two.
        // Three.
        // Four.
        // Five.
        if ($n === 1) throw new Exception(); #=try
        #>finally
    } catch (Exception $error) { #>catch
        $a = 1; #=catch
    } finally { #>finally
        $a = 2; #=finally
    }
} #>do
do { #>do
    $a = 1; #=do
} while ($a > 1); #>do
if ($v === 0):
    $a = 0;
else: #>colon
    $a = 1; #=colon
endif;
#>-
`;

Deno.test("a breakpoint on any kind of line stops where the code there runs", async () => {
  const lines = MARKED.split("\n");
  const parsed = await outline(MARKED);
  await inProject({ "a.php": MARKED }, async (root) => {
    const uri = uriFromPath(`${root}/a.php`);
    const firstStops = new Map<number, number | undefined>();
    const wrong = [];
    for (const [index, content] of lines.entries()) {
      const label = /#[>=](\S+)$/.exec(content)?.[1];
      if (!label) continue;
      const line = parsed.anchorAt(index + 1)?.engineLine;
      if (line && !firstStops.has(line)) {
        const stops = await stopsOf(`${root}/a.php`, [{ type: "line", uri, line }]);
        firstStops.set(line, stops[0]?.line);
      }
      const stop = line && firstStops.get(line);
      const isRight = label === "-" ? line === undefined : lines[stop - 1]?.endsWith(`#=${label}`);
      if (!isRight) wrong.push(`${index + 1} ${content}: gave ${line}, stopped at ${stop}`);
    }
    assert.deepEqual(wrong, []);
    assert.ok(firstStops.size > 25);
  });
});

async function linesOf(source: string): Promise<(number | undefined)[]> {
  const parsed = await outline(source);
  return source.split("\n").map((_, index) => parsed.anchorAt(index + 1)?.engineLine);
}

Deno.test("a blank line passes over a function, and its docblock enters it", async () => {
  const source = "<?php\n\n/** Docs. */\nfunction f() {\n  g();\n}\nf();";
  assert.deepEqual(await linesOf(source), [7, 7, 5, 5, 5, 6, 7]);
  assert.deepEqual(await linesOf(source.replaceAll("\n", "\r\n")), [7, 7, 5, 5, 5, 6, 7]);
});

Deno.test("attributes, enums and property hooks are understood", async () => {
  const source = `<?php enum Suit: int {
    case Hearts = 1;
    #[Route(
      '/x')]
    function label(): string {
      return match ($this) {
        self::Hearts => 'h',
      }; } }
    class User {
      public string $name {
        get => $this->name;
        set {
          $this->name = $value;
        }
      } }`;
  const none = undefined;
  assert.deepEqual(
    (await linesOf(source)).slice(0, 14),
    [none, none, 6, 6, 6, 6, 6, 6, none, 11, 11, 13, 13, 14],
  );
});

Deno.test("a template's lines go to the text or the tag that runs there", async () => {
  const source = [
    "<ul>",
    "  <li>",
    "<?php if ($a): ?>",
    "  <b><?= $a ?></b>",
    "  <?php else: ?>",
    "  none",
    "<?php endif ?>",
    "</ul>",
  ].join("\n");
  assert.deepEqual(await linesOf(source), [1, 1, 3, 4, 6, 6, 8, 8]);
});

Deno.test("names that later became keywords still parse", async () => {
  assert.deepEqual(await linesOf("<?php\nfunction match() {\n\n  f();\n}"), [4, 4, 4, 4, 5]);
});

Deno.test("a named argument may follow an unpacked one", async () => {
  assert.equal((await parse("<?php tax(...$all, extra: 3);")).isComplete, true);
  assert.equal((await parse("<?php tax(...$all, extra: );")).isComplete, false);
});

Deno.test("a file that cannot be parsed keeps the line asked, and the entries found", async () => {
  const source = "<?php\nfunction f() {\n\n  g();\n}\n$a = 1 |> ;\n";
  assert.deepEqual(await linesOf(source), [1, 2, 3, 4, 5, 6, 7]);
  assert.ok((await outline(source)).entryLines().some(({ line }) => line === 4));
});

Deno.test("no damage to a source makes the outline throw or hang", async () => {
  const position = fc.nat(MARKED.length);
  const junk = fc.constantFrom("", "#[", "<<<X\n", '"{$', "/*", "(", "{", "?>", "fn", "\0", "`");
  await fc.assert(
    fc.asyncProperty(position, junk, position, async (cut, inserted, resume) => {
      const source = MARKED.slice(0, cut) + inserted + MARKED.slice(cut + resume);
      const parsed = await outline(source);
      const count = source.split("\n").length;
      const found = [
        parsed.anchorAt(count >> 1)?.engineLine,
        ...parsed.entryLines().map((e) => e.line),
      ];
      for (const line of found) assert.ok(line === undefined || line >= 1 && line <= count);
    }),
    { seed: 3, numRuns: 200, examples: [[6, "#[A(1,", MARKED.length]] },
  );
});

Deno.test("entry lines catch every call into a file and every resumption", async () => {
  const library = `<?php
namespace App;
class Box {
    function __construct(
    ) {
    } # 6
    function each(array $items) {
        return array_map(function ($item) { # 8
            $copy = $item; # 9
            return $copy;
        }, $items);
    }
}
function numbers() {
    yield 1; # 15
    try {
        yield 2; # 17
    } finally {
        $done = true; # 19
    }
} # 21
$twice = # 22
    1;
return fn($n) =>
    $n * 2; # 25
`;
  const main = `<?php $twice = require __DIR__ . '/library.php';
    (new App\\Box)->each([1]); foreach (App\\numbers() as $n); $twice(1);`;
  const entries = (await outline(library)).entryLines();
  await inProject({ "library.php": library, "main.php": main }, async (root) => {
    const uri = uriFromPath(`${root}/library.php`);
    const breakpoints = entries.map(({ line }) => ({ type: "line", uri, line }));
    const stops = await stopsOf(`${root}/main.php`, breakpoints);
    assert.deepEqual(stops.map(({ line }) => line), [22, 6, 8, 9, 15, 17, 19, 21, 25]);
  });
});
