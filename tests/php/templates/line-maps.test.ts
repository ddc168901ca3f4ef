import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toBytes } from "../../../src/bytes.ts";
import { SourceText } from "../../../src/php/source/source-text.ts";
import { loadLexer } from "../../../src/php/source/tokens.ts";
import { startsFrom } from "../../../src/php/templates/line-map.ts";
import { phpInTwig } from "../../../src/php/templates/twig-expression.ts";
import { readCompiled } from "../../../src/project/templates.ts";
import { output } from "../../support/stack.ts";

await loadLexer();

async function compile(language, templates) {
  const folder = await Deno.makeTempDir();
  try {
    await Deno.writeTextFile(`${folder}/in.json`, JSON.stringify(templates));
    const line = `php -d xdebug.mode=off "$0" ${language} "$1" < "$1/in.json"`;
    return JSON.parse(
      await output(["sh", "-c", line, `${import.meta.dirname}/compile.php`, folder]),
    );
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

const textOf = (text) => new SourceText(toBytes(text));
const mapOf = (template, compiled) => readCompiled(textOf(compiled)).mapTo(textOf(template).lines);

/** `§` becomes a variable of its own, which is in the first line of its statement. */
async function templatesOf(leaves, wrappers, head) {
  const gap = fc.constantFrom("\n", "\n", "\n  ", "\n\n", " ");
  const { body } = fc.letrec((tie) => ({
    body: fc.array(fc.tuple(tie("item"), gap), { minLength: 1, maxLength: 4 })
      .map((items) => items.flat().join("")),
    item: fc.oneof(
      { maxDepth: 3 },
      { weight: 3, arbitrary: fc.constantFrom(...leaves) },
      {
        weight: 1,
        arbitrary: fc.tuple(fc.constantFrom(...wrappers), tie("body"), tie("body"))
          .map(([wrapper, ...bodies]) => wrapper.replace(/…/g, () => `\n${bodies.pop()}`)),
      },
    ),
  }));
  const whole = fc.tuple(fc.constantFrom(...head), body, body, fc.constantFrom("\n", "\r\n"));
  return (await fc.sample(whole, { seed: 15, numRuns: 120, unbiased: true })).map(
    ([start, one, two, lineEnd]) => {
      let count = 0;
      return (start + one + two).replace(/§/g, () => `v${++count}v`).replaceAll("\n", lineEnd);
    },
  );
}

/** Asserts that no variable is given a wrong line, and gives the share that have one. */
function checkLines(templates, compiled) {
  let [mapped, all] = [0, 0];
  for (const [index, template] of templates.entries()) {
    const map = mapOf(template, compiled[index]);
    const context = `${template}\n-----\n${compiled[index]}`;
    assert.ok(map, `no map for:\n${context}`);
    const { lines } = textOf(template);
    for (const [at, code] of textOf(compiled[index]).lines.entries()) {
      for (const name of new Set(code.match(/v\d+v/g))) {
        const [truth, given] = [
          lines.findIndex((row) => row.includes(name)) + 1,
          map.lines.get(at + 1),
        ];
        all++;
        if (given === undefined) continue;
        mapped++;
        assert.equal(given, truth, `${name} in:\n${context}`);
        const starts = startsFrom(map, truth).map((start) => map.lines.get(start));
        assert.ok(
          starts.every((line) => line === truth),
          `a breakpoint for ${name} in:\n${context}`,
        );
      }
    }
  }
  assert.ok(all > 500, `only ${all} variables`);
  return mapped / all;
}

const BLADE_LEAVES = [
  "{{ $§ }}",
  "{{ $same }}",
  "{!! $§ !!}",
  "<td>{{ $§ }}</td><td>{{ $§ }}</td>",
  "{{ f($§,\n 2) }}",
  "{{\n $same\n}}\n",
  "{{-- a\n {{ $gone }} @if --}}\n",
  "</div>",
  "ann@example.com @media (min-width: 1px) @@if @{{ vue }}",
  '<a @click="go({{ $§ }})">ü</a>',
  "@include('row', ['a' => $§,\n 'b' => '()'])",
  "@php\n $§ = 1;\n\n $§ = 2;\n@endphp",
  "<?php $§ = 1; // note\n $§ = 2; ?>",
  "@verbatim\n {{ raw }}\n@endverbatim",
  '<x-badge :count="$§" />',
  '<x-badge\n class="a > b"\n @click="x"\n/>',
  "@csrf",
  "@money($same)",
  "@twice($same)\n",
  "@nothing",
  "@json($§)",
  "@props(['a' => 1])\n",
];
const BLADE_WRAPPERS = [
  "@if ($§)…@elseif ($§)…@endif",
  "@if ($same)…@else…@endif",
  "@foreach ($§ as $item)…@endforeach",
  "@forelse ($§ as $item)…@empty…@endforelse",
  "@switch($§)\n@case(1)…@break\n@default…@endswitch",
  "@section('s')…@endsection",
  "@auth…@endauth",
  "@error('a')…@enderror",
  '<x-card :title="$§">…<x-slot name="foot">…</x-slot>\n</x-card>',
  "@component('card', ['a' => $§])…@endcomponent",
];

Deno.test("no line of a Blade view is mapped wrongly, and nearly all are mapped", async () => {
  const templates = await templatesOf(BLADE_LEAVES, BLADE_WRAPPERS, [
    "",
    "\n\n@extends('a')\n\n",
    "\uFEFF",
  ]);
  const share = checkLines(templates, await compile("blade", templates));
  assert.ok(share > 0.97, `${share}`);
});

const TWIG_LEAVES = [
  "{{ § }}",
  "{{- §.name|upper -}}",
  "<td>{{ §.a }}</td><td>{{ §.b }}</td>",
  "{{ max(§,\n 2) }}",
  "{# a\n b #}",
  'text\n// line 99\n"more" $x\n',
  "{% set a = § %}",
  "{% include § %}",
  "{{ §|map(x => x.a)|join }}",
  "{% verbatim %}\n{{ raw }}\n{% endverbatim %}",
];
const TWIG_WRAPPERS = [
  "{% if § %}…{% elseif §.ok %}…{% endif %}",
  "{% for item in § %}…{% else %}…{% endfor %}",
  "{% for item in § %}{{ loop.index }}…{% endfor %}",
  "{% set text %}…{% endset %}",
  "{% apply upper %}…{% endapply %}",
  "{% with {a: §} %}…{% endwith %}",
];

Deno.test("no line of a Twig template is mapped wrongly, and all are mapped", async () => {
  const head = [
    "",
    "{% block a %}\n{{ § }}\n{% endblock %}\n",
    "{% macro m(a) %}\n{{ § }}{% endmacro %}",
  ];
  const templates = await templatesOf(TWIG_LEAVES, TWIG_WRAPPERS, head);
  assert.equal(checkLines(templates, await compile("twig", templates)), 1);
});

Deno.test("Laravel's own views are mapped in full", async () => {
  const found = await output(["find", "-L", "/usr/share/php/Illuminate", "-name", "*.blade.php"]);
  const templates = found.split("\n").map((path) => Deno.readTextFileSync(path));
  assert.ok(templates.length > 20);
  for (const [index, compiled] of (await compile("blade", templates)).entries()) {
    assert.deepEqual([...mapOf(templates[index], compiled).lostLines], [], templates[index]);
  }
});

Deno.test("a compiled file of another version gives no lines", async () => {
  const [blade] = await compile("blade", ["<p>{{ $a }}</p>\n"]);
  assert.equal(mapOf("<h1>{{ $b }}</h1>\n<p>{{ $a }}</p>\n", blade), undefined);
  const [twig] = await compile("twig", ["<p>\n<b>{{ a }}</b>\n"]);
  assert.equal(mapOf("<h1>\n<p>\n<b>{{ a }}</b>\n", twig), undefined);
});

Deno.test("PHP in a Twig template names its variables directly", () => {
  assert.equal(
    phpInTwig(`array_map(fn ($l) => $l * $rate, $all) + ["$a {$b} " . '$c', $_GET]`),
    `array_map(fn ($l) => $l * $context['rate'], $context['all']) + ` +
      `["{$context['a']} {$context['b']} " . '$c', $_GET]`,
  );
});
