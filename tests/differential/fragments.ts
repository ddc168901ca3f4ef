// The marks in these pieces are explained in program.ts.

/** Statements that throw, each from another kind of frame. */
export const THROWS = [
  "throw new RuntimeException('plain');",
  "intdiv(1, 0);",
  "new DateTime('nonsense');",
  "new Day('nonsense');",
  "array_map('intdiv', [1], [0]);",
  "json_decode('{', false, 9, JSON_THROW_ON_ERROR);",
  "(new Moody)->colour;",
  "strlen(new Moody);",
  "new Brittle;",
  "trigger_error('handled');",
  "eval('throw new Error();');",
  "(new ArrayObject([]))->undefinedMethod();",
];

/** Lines that hold whole statements. */
export const LINES = [
  "§«n()»;",
  "§«n()»;",
  "§«n()»; $w = 1; // two statements; one line",
  "§$w = 'for; while; if'; «n()»;",
  '§echo $v, ",", "\\n";',
  "§echo $v; «n()»; echo ';';",
  "§global $a, $b, $c;",
  "§unset($a, $b);",
  "§if (coin()) «n()»;",
  "§if (coin()) { «n()»; echo 'y'; } else echo 'n';",
  "§if ($v % 2) echo 'odd'; elseif (coin()) echo 'even';",
  "§switch ($v % 3) { case 0: echo 'a'; case 1: echo 'b'; break; default: «n()»; }",
  "§foreach ([n(), n()] as ‹› §echo $v, ' '; }",
  "§$w = array_map(fn ($v) => ¤($v + 1), [n(), n()]);",
  "§$w = array_map(function ($v) { §«n()»; return $v; }, [n(), n()]);",
  "§try { if (coin()) intdiv(1, 0); echo 't'; } catch (Error $e) { «n()»; }",
  "§$k = 0; while ($k++ < 2) { §«n()»; echo 'w'; }",
  "§foreach (['a' => 1, 'b' => 1] as $k => $x) { §echo $k; }",
  "§coin() || «n()»;",
  "§$w = new class { function get($v) { §return $v; } }; $w->get(n());",
  "§IF (coin()): «n()»; ELSE: echo 'e'; ENDIF;",
];

/** Statements that take several lines. */
export const PASSAGES = [
  ["§$w = [", "    'a' => $v,", "    'b' => abs($v),", "];"],
  ["§$w = coin()", "    ? abs($v)", "    : 0;"],
  ["§$w = (new ArrayObject([$v]))", "    ->getIterator()", "    ->count();"],
  ["§$w = array_map(", "    fn ($v) => ¤($v * 2),", "    [n(), n()]);"],
  ["§$w = array_map(function ($v) {", "    §«n()»;", "}, [n(), n()]);"],
  ["§foreach ([1, 1, 2, 2] as $x) {", "    §if ($x > 1) «n()»;", "}"],
  ["§foreach ([[1, 2], [3, 4]] as [$x, $y])", "    ¤«n()»;"],
  ["§echo <<<TEXT", "    a; {$v} ?> if (b) {", "    TEXT;"],
  [
    "§if (",
    "    coin()",
    "    && coin()",
    ") {",
    "    §«n()»;",
    "} elseif (coin()) {",
    "    §echo 1;",
    "}",
  ],
  [
    "§foreach ([1, 2] as $x) {",
    "    §foreach ([3, 4] as $y) {",
    "        §if (coin()) continue 2;",
    "        §«n()»;",
    "    }",
    "}",
  ],
  ["/* for (;;) { yield; }", "   catch (Error $e) { */ §«n()»;"],
];
