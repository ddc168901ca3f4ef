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
function escape($value) { return htmlspecialchars($value); }
function render($context) {
    foreach ((new __TwigTemplate_list)->doDisplay($context) as $part) {
        echo $part;
    }
}
`,
  "page.php": "<?php\nrequire 'vendor/twig/render.php';\nrender(['extra' => 1134]);\necho 'end';\n",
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

scenario("a trace takes the parts that a template yields for one rendering", async (s) => {
  await s.write(files(s.inside));
  const way = await s.call("run_command", { command: "php page.php", track: "1234" });
  has(way, "templates/list.twig:4  {% set total = total + extra %}", "{% set total = 100 %}");
  lacks(way, "that the template was given");
  const story = await s.call("trace", { page: 1 });
  has(story, "templates/list.twig");
  lacks(story, "×", "more with other arguments");
});
