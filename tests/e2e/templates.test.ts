import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { browse } from "../support/network.ts";
import { realScenarios } from "../support/real-apps.ts";

const CART = "resources/views/cart.blade.php";
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "routes/web/cart.php": `<?php
Route::get('/cart/{divisor}', fn ($divisor) => view('cart', [
    'lines' => [['name' => 'tea', 'qty' => 2], ['name' => 'jam', 'qty' => 1], ['name' => 'egg', 'qty' => 6]],
    'divisor' => $divisor,
]));
`,
    [CART]: `@extends('layout')

{{-- A comment
     of two lines --}}
@section('content')
  @php
    $total = 0;
  @endphp
  @foreach ($lines as $line)
    <li>{{ $line['name'] }} x {{ $line['qty'] }}</li>
    @if ($line['qty'] > 1)
      <x-badge
        :count="$line['qty']" />
    @else
      <i>only one</i>
    @endif
    @php($total += $line['qty'])
  @endforeach
  {{ $total }}
  <p>{{ intdiv($total, $divisor) }}</p>
@endsection
`,
    "resources/views/components/badge.blade.php": `@props(['count'])
<b>{{ $count }}</b>
`,
    "routes/web/list.php":
      "<?php Route::get('/list', fn () => view('list', ['items' => request('items', [])]));",
    "resources/views/list.blade.php":
      "@forelse ($items as $item)\n  {{ $item }}\n@empty\n  <i>none</i>\n@endforelse\n",
    "routes/web/broken.php": "<?php Route::get('/broken', fn () => view('broken'));",
    "resources/views/broken.blade.php":
      "{{-- a\nb --}}\n@foreach ([1] as $x)\n@if ($x)\n@endforeach\n",
  },
});

const linesOf = (text) => [...text.matchAll(/^break at \S+?:(\d+)/gm)].map(([, n]) => Number(n));

laravel("a Blade breakpoint works before and after the view is compiled", async (s) => {
  await s.shell("rm -f storage/framework/views/*");
  for (let run = 0; run < 2; run++) {
    const stop = await s.call("request", { url: s.url("cart/3"), breakpoints: [`${CART}:10`] });
    has(stop, `break at ${CART}:10`, "> 10 |", "<li>{{ $line['name'] }}", '"tea"', "$total = 0");
    lacks(stop, "storage/framework", "$__");
    has(await s.call("run"), `break at ${CART}:10`, "hit 2", '"jam"');
    await s.call("detach");
  }
});

laravel("Blade logpoints log once a pass, on code and on plain text", async (s) => {
  const log = [
    `${CART}:10 {$line['name']}`,
    `${CART}:15 one {$line['name']}`,
    `${CART}:19 {$total}`,
  ];
  const outcome = await s.call("request", { url: s.url("cart/3"), log });
  const logged = outcome.split("\n").filter((row) => row.startsWith(CART));
  const expected = ['10 "tea"', '10 "jam"', '15 one "jam"', '10 "egg"', "19 9"];
  assert.deepEqual(logged, expected.map((row) => `${CART}:${row}`));
});

laravel("a logpoint on @empty logs only for an empty list", async ({ call, url }) => {
  const log = ["resources/views/list.blade.php:3 no items"];
  has(await call("request", { url: url("list"), log }), /list.blade.php:.* no items$/m);
  lacks(await call("request", { url: url("list?items[]=tea"), log }), "no items");
});

laravel("steps go by Blade lines", async (s) => {
  await s.call("request", { url: s.url("cart/3"), breakpoints: [`${CART}:7`] });
  let text = "";
  for (let step = 0; step < 11; step++) text += `\n${await s.call("step_over")}`;
  assert.deepEqual(linesOf(text), [9, 10, 11, 12, 17, 18, 9, 10, 11, 15, 17]);
});

laravel("a stack names each Blade template, with its variables", async (s) => {
  const badge = "resources/views/components/badge.blade.php";
  const breakpoints = [`${badge}:2 if $count > 2`];
  has(
    await s.call("request", { url: s.url("cart/3"), breakpoints }),
    `break at ${badge}:2`,
    "$count = 6",
  );
  const stack = await s.call("stack");
  const depth = Number(/#(\d+) \S+ resources\/views\/cart.blade.php:12/.exec(stack)?.[1]);
  has(await s.call("context", { stackDepth: depth }), "$total = 3");
  has(await s.call("run", { to: `${CART}:20` }), `break at ${CART}:20`, "$total = 9");
});

laravel("a post-mortem names the Blade line", async (s) => {
  const outcome = await s.call("request", { url: s.url("cart/0") });
  has(outcome, "DivisionByZeroError", `${CART}:20`, "intdiv($total, $divisor) }}", "$total = 9");
  lacks(outcome, "storage/framework");
});

laravel("a syntax error in a Blade view is shown in the view", async (s) => {
  const outcome = await s.call("request", { url: s.url("broken") });
  has(outcome, "post-mortem: ParseError", "resources/views/broken.blade.php:5\n> @endforeach");
  lacks(outcome, "throw $e");
});

laravel("a later line of a tag stands for its first, and profiles name Blade lines", async (s) => {
  has(await s.call("request", { url: s.url("cart/3"), log: [`${CART}:13 in`] }), ":12 in (×2)");
  const coverage = await s.call("profile", { url: s.url("cart/0"), kind: "coverage" });
  has(coverage, "badge.blade.php all ran", `${CART} ran 5-20; not 1,21`);
  const time = await s.call("profile", { kind: "time", filter: "intdiv" });
  has(time, `intdiv ← ${CART}:20`);
  lacks(coverage + time, "storage/framework");
});

laravel("a Blade view is recorded by its lines", async (s) => {
  has(await s.call("request", { url: s.url("cart/3"), record: CART }), "HTTP 200");
  has(await s.call("history"), /17 \| @php\(\$total.*\n +\$total: 3 → 9/, "15 | <i>only one</i>");
});

const LIST = "templates/cart.html.twig";
const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    "src/Controller/CartController.php": `<?php
namespace App\\Controller;

class CartController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    #[\\Symfony\\Component\\Routing\\Annotation\\Route('/cart/{divisor}')]
    public function show(int $divisor)
    {
        $lines = [['name' => 'tea', 'qty' => 2], ['name' => 'jam', 'qty' => 1], ['name' => 'egg', 'qty' => 6]];
        return $this->render('cart.html.twig', ['lines' => $lines, 'divisor' => $divisor]);
    }
}
`,
    [LIST]: `{% extends 'base.html.twig' %}
{# A comment
   of two lines #}
{% block body %}
  {% set total = 0 %}
  {% for line in lines %}
    <li>{{ line.name }} x {{ line.qty }}</li>
    {% if line.qty > 5 %}
      {{ _self.badge(line.qty) }}
    {% elseif line.qty > 1 %}
      {{ include('few.html.twig') }}
    {% else %}
      <i>only one</i>
    {% endif %}
    {% set total = total + line.qty %}
  {% endfor %}
  <p>{{ total / divisor }}</p>
  {% if divisor == 7 %}{{ missing }}{% endif %}
{% endblock %}

{% macro badge(count) %}
  <b>{{ count }}</b>
{% endmacro %}
`,
    "templates/few.html.twig": "<u>{{ line.qty }}</u>\n",
    "src/Controller/PageController.php": `<?php
namespace App\\Controller;

class PageController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    #[\\Symfony\\Component\\Routing\\Annotation\\Route('/page/{name}')]
    public function show(string $name) { return $this->render("$name.twig", ['n' => 2]); }
}
`,
    "templates/broken.twig": "a\n{{ n|nofilter }}\n",
    "templates/tags.twig": `{% embed 'few.html.twig' with {line: {qty: n}} %}{% endembed %}
{% apply upper %}
  hi {{ n }}
{% endapply %}
{{ max(
  n, 1
) }}
{% if n > 5 %}
  many
{% endif %}
`,
  },
});

symfony("a Twig breakpoint works before and after the template is compiled", async (s) => {
  await s.shell("rm -rf var/cache/*/twig");
  for (let run = 0; run < 2; run++) {
    const stop = await s.call("request", { url: s.url("cart/3"), breakpoints: [`${LIST}:7`] });
    has(stop, `break at ${LIST}:7 in block body`, "> 7 |", "{{ line.name }}", "$total = 0");
    lacks(stop, "var/cache", "$context", "_parent", "__TwigTemplate");
    has(await s.call("run"), `break at ${LIST}:7`, "hit 2", '"jam"');
    await s.call("detach");
  }
});

symfony("expressions in a Twig template are Twig or PHP", async (s) => {
  const log = [`${LIST}:7 {line.name|upper} {$line['qty']}`, `${LIST}:13 one {line.name}`];
  const breakpoints = [`${LIST}:15 if line.qty > 5`];
  has(await s.call("request", { url: s.url("cart/3"), log, breakpoints }), `break at ${LIST}:15`);
  has(await s.call("eval", { expression: "lines|map(l => l.qty)|join('+')" }), '"2+1+6"');
  has(await s.call("property_get", { name: '$line["name"]' }), '"egg"');
  await s.call("property_set", { name: "$total", value: "30" });
  has(await s.call("run"), "6 | 12", `${LIST}:7 "TEA" 2`, `${LIST}:13 one "jam"`);
});

symfony("steps go by Twig lines", async (s) => {
  await s.call("request", { url: s.url("cart/3"), breakpoints: [`${LIST}:5`] });
  let text = "";
  for (let step = 0; step < 12; step++) text += `\n${await s.call("step_over")}`;
  assert.deepEqual(linesOf(text), [6, 7, 8, 10, 11, 15, 7, 8, 10, 13, 15, 7]);
  has(
    await s.call("run", { to: `${LIST}:22` }),
    "in macro badge",
    "$count = 6",
    `block body ${LIST}:9`,
  );
  has(
    await s.call("run", { to: "templates/base.html.twig:6" }),
    "break at templates/base.html.twig:",
  );
});

symfony("Twig's tags are passed once, and errors and coverage name their lines", async (s) => {
  const log = [1, 2, 6].map((line) => `templates/tags.twig:${line} at${line}`);
  const outcome = await s.call("request", { url: s.url("page/tags"), log });
  has(outcome, /:1 at1$/m, /:2 at2$/m, /:5 at6$/m);
  has(await s.call("profile", { kind: "coverage" }), "templates/tags.twig ran 1-8; not 9");
  const broken = await s.call("request", { url: s.url("page/broken") });
  has(broken, "in templates/broken.twig:2\n> {{ n|nofilter }}");
});

symfony("a post-mortem names the Twig line", async (s) => {
  const outcome = await s.call("request", { url: s.url("cart/0") });
  has(outcome, "DivisionByZeroError", `${LIST}:17`, "{{ total / divisor }}", "$total = 9");
  const missing = await s.call("request", { url: s.url("cart/7") });
  has(missing, 'Variable "missing" does not exist', `${LIST}:18`, "$divisor = 7");
  lacks(outcome + missing, "var/cache");
});

const unchecked = realScenarios("laravel", {
  servers: ["nginx"],
  ini: "opcache.validate_timestamps=0",
});

unchecked(
  "an edited Blade view is what runs, although OPcache holds its compiled file",
  async (s) => {
    const [view, url] = ["resources/views/login.blade.php", s.url("login")];
    await s.shell(`touch -d @1600000000 ${view} && touch -d @1700000000 storage/framework/views/*`);
    await browse(url);
    await s.shell("touch -d @1700000000 storage/framework/views/*");
    await browse(url);
    await s.write({ [view]: "{{-- new\n --}}\n@php($word = 'edited')\n<p>{{ $word }}</p>\n" });
    lacks(await browse(url), "edited");
    const stop = await s.call("request", { url, breakpoints: [`${view}:4`] });
    has(stop, `break at ${view}:4`, '$word = "edited"');
  },
);

laravel("effects and traces name the Blade line", async (s) => {
  const view = "resources/views/home.blade.php";
  await s.write({
    [view]: `{{-- two
lines --}}
@foreach (range(1, 12) as $id)
  {{ App\\Models\\Product::find($id)?->id }}
@endforeach
<p>{{ number_format(1234.5, 2) }}</p>
`,
  });
  has(await s.call("request", { url: s.url() }), new RegExp(`select .* ← ${view}:4`));
  const tracked = await s.call("request", { url: s.url(), track: "1,234.50" });
  has(tracked, `${view}:6`, "{{ number_format(1234.5, 2) }}");
  const story = await s.call("trace");
  has(await s.call("trace", { calls: "number_format" }), `${view}:6`);
  lacks(tracked + story, "storage/framework");
});

symfony("effects and traces name the Twig line", async (s) => {
  const template = "templates/order.html.twig";
  await s.call("request", { url: s.url("orders/1") });
  has(await s.call("output", { stream: "sql" }), `${template}:4`);
  const tracked = await s.call("request", { url: s.url("cart/3"), track: "<i>only one</i>" });
  has(tracked, `${LIST}:13`);
  lacks(tracked + await s.call("trace"), "var/cache", "__TwigTemplate");
});
