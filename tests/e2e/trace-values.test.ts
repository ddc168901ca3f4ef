import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

scenario("a trace is read past every kind of value", async (s) => {
  const { php } = s;
  const items = [
    `new class { public $a = 1; protected static $s = 2; private $b = 3; }`,
    `new Child`,
    `new ArrayObject(['x' => 1])`,
    `(object) ['a b' => 1, 0 => 3, "q'r" => 4, '' => 5]`,
    `new SplObjectStorage`,
    `new DateInterval('P1D')`,
    `new DateTimeZone('Europe/London')`,
    `new Exception('boom')`,
    `(function () { yield 1; })()`,
    `fn ($x) => $x`,
    `STDIN`,
    `[-1 => 1, "a\\0b" => 2, 'é' => -0.0, 'k' => 1e100, 'n' => NAN, 'z' => -INF]`,
    `new Lazy`,
    `WeakReference::create($keep)`,
    `new SplFixedArray(2)`,
    `new SplStack`,
    `simplexml_load_string('<a b="1"><c>x</c></a>')`,
    `new Debug`,
    `$self`,
    `$loop`,
    `new Ünï`,
    `new DatePeriod(new DateTime('2027-01-01'), new DateInterval('P1D'), 2)`,
    `$closed`,
    `new ArrayIterator([1])`,
    ...php >= 8.1
      ? [
        `Suit::Hearts`,
        `Pure::One`,
        `Num::Minus`,
        `new Modern`,
        `strlen(...)`,
        `new Fiber(fn () => 1)`,
        `new WeakMap`,
      ]
      : [],
    ...php >= 8.2 ? [`new Frozen(1, null)`] : [],
    ...php >= 8.4
      ? [
        `new Hooked`,
        `(new ReflectionClass('Child'))->newLazyGhost(function ($o) {})`,
        `(new ReflectionClass('Child'))->newLazyProxy(fn () => new Child)`,
      ]
      : [],
  ];
  await s.write({
    "a.php": `<?php
class Base { private $id = 1; protected ?int $n = null; public static int $count = 4; }
class Child extends Base { private $id = 2; public array $list = [1]; public int $unset; public $last = 'L'; }
class Lazy { public int $a; public int $b; }
class Debug { public $a = 1; function __debugInfo() { return ['z' => 1]; } }
class Ünï { public $größe = 1; public $last = 'L'; }
${
      php >= 8.1
        ? `enum Suit: string { case Hearts = 'H)x'; } enum Pure { case One; } enum Num: int { case Minus = -1; }
class Modern { public int|string|null $u = 1; public Countable&ArrayAccess $i; public mixed $m = Suit::Hearts; function __construct(public readonly ?self $r = null, public $last = 'L') { $this->i = new ArrayObject; } }`
        : ""
    }
${
      php >= 8.2
        ? `readonly class Frozen { function __construct(public int $a, public (Countable&ArrayAccess)|null $d, private string $last = 'L') {} }`
        : ""
    }
${
      php >= 8.4
        ? `class Hooked { public string $full { get => 'x'; } public int $age = 3 { set => $value; } public protected(set) int $p = 1; final public $last = 'L'; }`
        : ""
    }
function show($value) { return 1; }
$keep = new stdClass; $self = new stdClass; $self->me = $self; $self->last = 'L'; $loop = [1]; $loop[] = &$loop; $closed = tmpfile(); fclose($closed);
${items.map((item) => `show([${item}, 'END']);`).join("\n")}
`,
  });
  await s.call("run_command", { command: "php a.php", trace: true });
  const calls = await s.call("trace", { calls: "show", page: 1 });
  assert.equal(calls.split('"END"]').length - 1, items.length, calls);
  has(calls, /Child \{.*(?<!::)id: 2/);
  lacks(calls, / id: 1|\{id: 1/, "Closure(");
});
