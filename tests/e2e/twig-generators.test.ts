import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const LIST = `<h1>Sum</h1>
{% set total = 100 %}
{% include 'row.twig' %}
{% set total = total + extra %}
<p>Total: {{ total }}</p>
`;

const PAGE = "<?php\nrequire 'vendor/twig/render.php';\nrender(['extra' => 1134]);\necho 'end';\n";

/** From 3.9 Twig compiles a template to a generator. Debian's is older, so these have that shape. */
function compiled(name, root, body) {
  return `<?php
class __TwigTemplate_${name} {
    public $macros = [];
    public function doDisplay(array $context, array $blocks = []): iterable
    {
        $macros = $this->macros;
${body}
        return; yield;
    }
    public function getSourceContext() { return new Source("", "${name}.twig", "${root}/templates/${name}.twig"); }
}
`;
}

const files = (root) => ({
  "templates/list.twig": LIST,
  "templates/row.twig": "<li>{{ extra }}</li>\n",
  [`var/cache/twig/aa/${"a".repeat(32)}.php`]: compiled(
    "list",
    root,
    `        // line 1
        yield "<h1>Sum</h1>
";
        // line 2
        $context["total"] = 100;
        // line 3
        yield from (new __TwigTemplate_row)->doDisplay($context);
        // line 4
        $context["total"] = $context["total"] + $context["extra"];
        // line 5
        yield "<p>Total: ";
        yield escape($context["total"]);
        yield "</p>
";`,
  ),
  [`var/cache/twig/bb/${"b".repeat(32)}.php`]: compiled(
    "row",
    root,
    `        // line 1
        yield "<li>";
        yield escape($context["extra"]);
        yield "</li>
";`,
  ),
  "vendor/twig/render.php": `<?php
foreach (glob('var/cache/twig/*/*.php') as $file) require $file;
require 'vendor/twig/ExtensionSet.php';
(new Twig\\ExtensionSet)->initRuntime();
function escape($value) { return htmlspecialchars($value); }
function render($context) {
    foreach ((new __TwigTemplate_list)->doDisplay($context) as $part) {
        echo $part;
    }
}
`,
  "vendor/twig/ExtensionSet.php":
    "<?php\nnamespace Twig;\nclass ExtensionSet {\nfunction initRuntime() {\nreturn true;\n}\n}",
  "page.php": PAGE,
});

scenario("steps go by the lines of a template that yields, and over an include", async (s) => {
  await s.write(files(s.inside));
  await s.call("run_command", { command: "php page.php", breakpoints: ["page.php:3"] });
  has(await s.call("step_into", { skipVendor: true }), "break at templates/list.twig:1");
  const places = [];
  for (let step = 0; step < 5; step++) {
    places.push(/^break at (\S+)/.exec(await s.call("step_over"))[1]);
  }
  const lines = [2, 3, 4, 5].map((line) => `templates/list.twig:${line}`);
  assert.deepEqual(places, [...lines, "page.php:4"]);
});

scenario("a recording takes the parts that a template yields for one call", async (s) => {
  await s.write({ ...files(s.inside), "page.php": `${PAGE}render(['extra' => 1]);\n` });
  const record = "templates/list.twig";
  has(await s.call("run_command", { command: "php page.php", record }), "10 steps in 2 calls");
  const history = await s.call("history", { variable: "$total" });
  has(history, "100 → 1234", "100 → 101");
  lacks(history, "begins");
});

scenario("a template's closing statements are no pass through its last branch", async (s) => {
  await s.write({
    ...files(s.inside),
    "templates/row.twig": "{% if extra < 0 %}\n{{ extra }}{% endif %}",
    [`var/cache/twig/bb/${"b".repeat(32)}.php`]: compiled(
      "row",
      s.inside,
      `        // line 1
        if ($context["extra"] < 0) {
            // line 2
            yield escape($context["extra"]);
        }`,
    ).replace("return; yield;", "yield;"),
  });
  const record = "templates/row.twig";
  has(await s.call("run_command", { command: "php page.php", record }), "recorded 1 step ");
});

scenario("a macro that is compiled to a closure goes by its name", async (s) => {
  await s.write({
    ...files(s.inside),
    "templates/row.twig": "{% macro half(n) %}{{ n / 2 }}{% endmacro %}\n{{ _self.half(extra) }}",
    "vendor/twig/macro.php":
      "<?php namespace Twig; class TwigMacro { function __construct(public $name, public $body) {} }",
    "page.php": PAGE.replace("<?php", "<?php require 'vendor/twig/macro.php';"),
    [`var/cache/twig/bb/${"b".repeat(32)}.php`]: compiled(
      "row",
      s.inside,
      `        $half = new \\Twig\\TwigMacro("half", function ($n) {
            // line 1
            return escape($n / 2);
        });
        // line 2
        yield ($half->body)($context["extra"]);`,
    ),
  });
  has(await s.call("run_command", { command: "php page.php", trace: true }), "macro half(1134)");
  has(await s.call("trace", { calls: "half" }), "1 call of macro half", '(1134) = "567"');
});

scenario("a trace takes the parts that a template yields for one rendering", async (s) => {
  await s.write(files(s.inside));
  const way = await s.call("run_command", { command: "php page.php", track: "1234" });
  has(way, "templates/list.twig:4  {% set total = total + extra %}", "{% set total = 100 %}");
  lacks(way, "that the template was given");
  const story = await s.call("trace", { page: 1 });
  has(story, "templates/list.twig");
  lacks(story, "×", "more with other arguments");
});
