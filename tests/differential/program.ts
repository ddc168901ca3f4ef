import * as fc from "fast-check";
import { LINES, PASSAGES, THROWS } from "./fragments.ts";

/**
 * Generates a PHP program from a seed, and a twin of it that counts for itself. The marks say what
 * the twin adds. They are placed by hand, so the twin owes nothing to xdbg's reading of PHP.
 *
 *   §  ¤  ¶   a pass through the line begins: before a statement, an expression, a template's text
 *   «x»       `$v = x`, a write that `history` must show
 *   ‹›        `$v) {`, the end of a `foreach` that writes `$v`
 */
const SEEN = "seen(__LINE__, $v ?? null)";

export const LIBRARY = `<?php
function n() { static $n = 100; return ++$n; }
function coin() { return crc32((string) n()) % 2 === 0; }
function note(...$row) { file_put_contents(getenv('NOTES'), json_encode($row) . "\\n", FILE_APPEND); }
function seen($line, $v) { note('pass', $line, $v); }
function wrote($line, $old, $new) { note('write', $line, $old, $new); return $new; }
class Day extends DateTime { function __construct($text) { parent::__construct($text); } }
class Moody {
    function __get($name) { throw new LogicException('no ' . $name); }
    function __toString() { throw new LogicException('no text'); }
}
class Brittle { function __destruct() { throw new LogicException('broke'); } }
`;

class Generator {
  #numbers;
  #names = 0;
  #budget = 45;
  functions = [];
  generators = [];

  constructor(numbers, php) {
    this.#numbers = numbers;
    this.php = php;
  }

  below(limit) {
    this.#numbers.push(this.#numbers.shift());
    return this.#numbers[0] % limit;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  name(prefix) {
    return `${prefix}${++this.#names}`;
  }

  block(where) {
    const inner = { ...where, depth: where.depth + 1 };
    return Array.from({ length: 1 + this.below(3) }, () => this.statement(inner)).flat()
      .map((line) => /^(¶|<\?php)/.test(line) ? line : `    ${line}`);
  }

  statement(where) {
    const isLeaf = where.depth > 3 || --this.#budget < 0 || this.below(5) < 2;
    return this.pick(isLeaf ? this.#simple(where) : this.#compound(where))();
  }

  #simple(where) {
    const line = () => [this.pick(LINES)];
    return [
      line,
      line,
      line,
      ...Array(5).fill(() => this.pick(PASSAGES)),
      () => [
        "§foreach ([n(), n(), n()] as $x): ?>",
        this.pick(["¶<td><?= $x ?></td>", "¶<?php if (coin()): ?><b><?= $x ?></b><?php endif ?>."]),
        "<?php endforeach;",
      ],
      ...this.php >= 8
        ? [
          () => ["§$w = match (true) {", "    $v % 2 === 0 => abs($v),", "    default => 0,", "};"],
        ]
        : [],
      ...this.functions.length > 0
        ? [
          () => [`§$w = ${this.pick(this.functions)}(n()) + ${this.pick(this.functions)}(n());`],
          () => [`§echo ${this.pick(this.functions)}(n()), "\\n";`],
        ]
        : [],
      ...where.isLoop ? [() => [`§if (coin()) ${this.pick(["break", "continue"])};`]] : [],
      ...where.mayReturn ? [() => ["§if (coin() && coin()) return $v;"]] : [],
      ...where.isTried ? [() => [`§if (coin()) ${this.pick(THROWS)}`]] : [],
      ...where.isGenerator
        ? [
          () => ["§yield n();"],
          () => ["§yield from [n(), n()];"],
          () => ["§if (coin()) yield n();"],
          () => ["§if (coin()) { yield n(); «n()»; }"],
        ]
        : [],
      ...where.isFiber ? [() => ["§Fiber::suspend();"], () => ["§Fiber::suspend(); «n()»;"]] : [],
    ];
  }

  #compound(where) {
    const body = (more = {}) => this.block({ ...where, ...more });
    const turns = () => body({ isLoop: true });
    const own = (more = {}) => this.block({ depth: where.depth, mayReturn: true, ...more });
    const i = this.name("$i");
    return [
      () => ["§foreach ([n(), n()] as ‹›", ...turns(), "}"],
      () => ["§foreach ([n(), n()] as ‹›", ...turns(), "    §«n()»;", "}"],
      () => [`§for (${i} = 0; ¤(${i} < 2); ${i}++) {`, ...turns(), "}"],
      () => [`§${i} = 0;`, `§while (${i}++ < 2) {`, ...turns(), "}"],
      () => [`§${i} = 0;`, "do {", ...turns(), `} while (++${i} < 2);`],
      () => [
        `§${i} = 0;`,
        "§for (;;) {",
        ...body({ isLoop: false }),
        `    §${i}++;`,
        `    §if (${i} > 1) {`,
        "        §break;",
        "    }",
        "}",
      ],
      () => ["§if (coin()) {", ...body(), "}"],
      () => [`§${i} = 0;`, `${i.slice(1)}:`, ...body(), `§if (++${i} < 2) goto ${i.slice(1)};`],
      () => ["§if (coin()) {", ...body(), "} else {", ...body(), "}"],
      () => [
        "§switch ($v % 2) {",
        "case 0:",
        ...body({ isLoop: false }),
        "    §break;",
        "default:",
        ...body({ isLoop: false }),
        "}",
      ],
      () => [
        "try {",
        ...body({ isTried: true }),
        `    §${this.pick(THROWS)}`,
        "} catch (Throwable $e) {",
        ...body(),
        "}",
      ],
      () => ["try {", ...body({ isTried: true }), "} catch (Throwable $e) {", "}"],
      () => ["try {", ...body(), "} finally {", ...this.block({ depth: where.depth }), "}"],
      () => [
        "§$f = function ($v) {",
        ...own(),
        "    §return $v;",
        "};",
        "§$w = array_map($f, [n(), n()]);",
      ],
      () => [
        "§$f = function ($v) {",
        ...own({ isTried: true }),
        `    §${this.pick(THROWS)}`,
        "};",
        "try {",
        `    §${
          this.pick(["$w = [n(), n()]; usort($w, $f)", "call_user_func($f, n())", "$f(n())"])
        };`,
        "} catch (Throwable $e) {",
        "    §echo get_class($e);",
        "}",
      ],
      ...this.generators.length > 0
        ? [() => [`§foreach (${this.pick(this.generators)}(n()) as ‹›`, ...turns(), "}"]]
        : [],
      ...this.php >= 8.1
        ? [() => [
          "§$f = function ($v) {",
          ...own({ isFiber: true, isTried: true }),
          "    §Fiber::suspend();",
          "    §«n()»;",
          "};",
          "try {",
          `    §${i} = new Fiber($f); ${i}->start(n());`,
          `    §while (!${i}->isTerminated()) {`,
          `        §${i}->resume();`,
          "        §«n()»;",
          "    }",
          "} catch (Throwable $e) {",
          "    §echo get_class($e);",
          "}",
        ]]
        : [],
    ];
  }

  declaration() {
    const kind = this.pick(["function", "method", "generator"]);
    const name = this.name(kind === "generator" ? "items" : "work");
    const isGenerator = kind === "generator";
    const body = this.block({ depth: 1, mayReturn: true, isGenerator });
    const last = isGenerator ? ["    §yield n();", "    §«n()»;"] : ["    §return $v;"];
    const lines = [`function ${name}($v)`, "{", ...body, ...last, "}"];
    if (kind !== "method") {
      (isGenerator ? this.generators : this.functions).push(name);
      return lines;
    }
    this.functions.push(`(new Of${name})->${name}`);
    return [`class Of${name} {`, ...lines, "}"];
  }

  handler() {
    const [register, parameters, last] = this.pick([
      ["register_shutdown_function", "", "§echo $v;"],
      ["set_exception_handler", "$e", "§echo get_class($e);"],
      ["ob_start", "$html", "§return strtoupper($html);"],
    ]);
    return [
      `§$f = function (${parameters}) {`,
      "    §«n()»;",
      `    ${last}`,
      "};",
      `§${register}($f);`,
    ];
  }

  program() {
    const ending = ["§echo $v;", "§echo $v;", "§exit(3);", `§${this.pick(THROWS)}`];
    return [
      "<?php",
      "require __DIR__ . '/library.php';",
      "set_error_handler(function ($type, $text) { throw new ErrorException($text); });",
      "§«n()»;",
      ...Array.from({ length: 1 + this.below(3) }, () => this.declaration()).flat(),
      ...this.handler(),
      ...Array.from({ length: 2 }, () => this.block({ depth: 0 })).flat(),
      this.pick(ending),
    ];
  }
}

function render(lines, replacements) {
  return lines.map((line) =>
    replacements.reduce((text, [mark, by]) => text.replaceAll(mark, by), line)
  )
    .join("\n") + "\n";
}

/** `php` is the version, since `match` and fibers need a new one. */
export async function generateProgram(seed, php) {
  const numbers = await fc.sample(fc.nat(), { seed, numRuns: 997, unbiased: true });
  const lines = new Generator(numbers, php).program();
  return {
    source: render(lines, [[/[§¤¶]/g, ""], [/«(.*?)»/g, "$$v = $1"], ["‹›", "$$v) {"]]),
    twin: render(lines, [
      ["§", `${SEEN}; `],
      ["¤", `${SEEN} ?? `],
      ["¶", `<?php ${SEEN}; ?>`],
      [/«(.*?)»/g, "$$v = wrote(__LINE__, $$v ?? null, $1)"],
      ["‹›", "$$item) { $$v = wrote(__LINE__, $$v ?? null, $$item);"],
    ]),
    /** The lines on which passes begin. */
    lines: lines.flatMap((line, index) => /[§¤¶]/.test(line) ? [index + 1] : []),
  };
}
