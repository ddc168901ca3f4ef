import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

// Twig by itself runs on every PHP version. Its cache here is in a folder that the host does not map.
const scenario = scenarios({ mounts: ["/usr/share/php:/usr/share/php:ro"] });

const FILES = {
  "render.php": `<?php
error_reporting(E_ALL & ~E_DEPRECATED);
require '/usr/share/php/Twig/autoload.php';
$cache = isset($argv[1]) ? getenv('SCRATCH') . "/twig-$argv[1]" : false;
$twig = new Twig\\Environment(new Twig\\Loader\\FilesystemLoader(__DIR__ . '/views'), ['cache' => $cache]);
function note($value) {
    error_log("noted $value");
    return $value;
}
$twig->addFunction(new Twig\\TwigFunction('note', 'note'));
echo $twig->render('list.twig', ['prices' => [4, 2, 0]]);
`,
  "views/list.twig": `<ul>
{% for price in prices %}
  {% include 'row.twig' %}
  {% set last = price %}
  <b>{{ 8 % price }}</b>
{% endfor %}
</ul>
`,
  "views/row.twig": "{# one row #}\n<li>{{ price * 2 }}</li>\n",
};

for (const [where, isCached] of [["outside the project", true], ["off", false]]) {
  const commandOf = (s) =>
    isCached
      ? `env SCRATCH=${
        s.container ? "/tmp" : `${s.inside}-tmp`
      } php render.php ${crypto.randomUUID()}`
      : "php render.php";

  scenario(`Twig stops, steps and fails by its lines, with its cache ${where}`, async (s) => {
    await s.write(FILES);
    const breakpoints = ["views/row.twig:2 if price == 2"];
    const log = ["views/list.twig:5 price={price}"];
    const stop = await s.call("run_command", { command: commandOf(s), breakpoints, log });
    has(
      stop,
      "break at views/row.twig:2",
      "> 2 | <li>",
      "$price = 2",
      "template views/list.twig:3",
    );
    has(await s.call("step_over"), "break at views/list.twig:4");
    has(await s.call("step_over"), "break at views/list.twig:5", "$last: 4 → 2");
    await s.call("run", { to: "views/list.twig:3" });
    await s.call("breakpoint_remove", { id: "1" });
    has(await s.call("step_into"), "break at views/row.twig:2", "$price = 0");
    has(await s.call("step_out"), "break at views/list.twig:4");
    const outcome = await s.call("run");
    has(outcome, "Modulo by zero", "at views/list.twig:5", "$price = 0");
    assert.deepEqual(outcome.match(/price=\d/g), ["price=4", "price=2", "price=0"]);
  });

  scenario(`effects and traces name Twig's lines, with its cache ${where}`, async (s) => {
    await s.write({
      ...FILES,
      "views/list.twig": "{# a note #}\n\n{{ note(1200)|number_format }}\n",
    });
    const outcome = await s.call("run_command", { command: commandOf(s), trace: true });
    has(outcome, "1,200");
    has(await s.call("output", { stream: "effects" }), /noted.*views\/list\.twig:3/);
    has(await s.call("trace", { calls: "twig_number_format_filter" }), "views/list.twig:3");
  });
}

scenario(
  "a template that Twig does not compile again is named, and none of its lines",
  async (s) => {
    await s.write(FILES);
    const command = `env SCRATCH=${s.inside} php render.php kept`;
    await s.call("run_command", { command });
    await s.shell("touch -d @1700000000 twig-kept/*/*.php views/row.twig");
    await s.write({ "views/list.twig": `<h1>\n${FILES["views/list.twig"]}` });
    const outcome = await s.call("run_command", { command, breakpoints: ["views/list.twig:6"] });
    has(outcome, "Stale: views/list.twig. Twig ran", "was never hit: PHP ran a compiled copy");
    has(outcome, "views/list.twig (edited since it was compiled)");
    lacks(outcome, "at views/list.twig:5", "row.twig");
  },
);

scenario("a date in a Twig loop is followed to the code that gave the list", async (s) => {
  if (s.xdebug < 3.1) return;
  const track = async (page) => {
    await s.write({
      "render.php": FILES["render.php"].replace(/echo \$twig.*/, () =>
        `function lines($months) {
    return [['due' => (new DateTimeImmutable('2026-08-17'))->modify("+$months months")]];
}
echo $twig->render('page.twig', ['lines' => lines(1), 'checks' => lines(12)]);`),
      "views/base.twig": "<p>{% block body %}{% endblock %}</p>\n",
      "views/rows.twig": "{% for line in lines %}\n{{ line.due|date('j F Y') }}\n{% endfor %}\n",
      "views/page.twig": `{% extends 'base.twig' %}\n{% block body %}\n${page}\n{% endblock %}\n`,
    });
    return await s.call("run_command", { command: "php render.php", track: "17 August 2027" });
  };
  has(
    await track("{% for line in checks %}\n{{ line.due|date('j F Y') }}\n{% endfor %}"),
    /← .*modify\("\+\$months months"\).*\$months = 12/,
  );
  const renamed = await track("{% include 'rows.twig' with {lines: checks} %}");
  has(renamed, "views/rows.twig:2");
  lacks(renamed.split("Code that")[0], /\$months = 1\b/);
});

scenario("a number in a template is followed into the array that was merged in", async (s) => {
  if (s.xdebug < 3.1) return;
  await s.write({
    "render.php": FILES["render.php"].replace(
      /echo \$twig.*/,
      () =>
        `function quote($kilos) { return ['price' => 190 * $kilos]; }
class Money { function __invoke($pence) { return number_format($pence / 100, 2); } }
$twig->addFilter(new Twig\\TwigFilter('money', new Money));
$twig->enableStrictVariables();
$bottles = 3 + 3;
echo $twig->render('page.twig', compact('bottles') + quote(5));`,
    ),
    "views/base.twig": "<p>{% block body %}{% endblock %}</p>\n",
    "views/page.twig":
      "{% extends 'base.twig' %}\n{% block body %}\n{{ bottles }}: {{ price|money }}\n{% endblock %}\n",
  });
  const answer = await s.call("run_command", { command: "php render.php", track: "9.50" });
  has(answer, /← .*190 \* \$kilos/);
  lacks(answer, /← .*\$bottles = 3/);
});

scenario("a value that a template never got, and a block that no layout has", async (s) => {
  await s.write({
    "render.php": FILES["render.php"].replace("'prices' => [4, 2, 0]", "'notice' => 'Pay by May'"),
    "views/list.twig":
      "{% extends 'layout.twig' %}\n{% block sidebar %}\nGet the PDF\n{% endblock %}",
    "views/layout.twig": "{% block side_bar %}{% endblock %}\n{% include 'footer.twig' only %}",
    "views/footer.twig": "<footer>\n{{ notice|default('') }}</footer>",
  });
  const command = `env SCRATCH=${s.inside} php render.php ${crypto.randomUUID()}`;
  has(
    await s.call("run_command", { command, track: "Pay by May" }),
    'Its key "notice" is also named at:\nviews/footer.twig:2',
    "← views/layout.twig:2  {% include 'footer.twig' only %}",
  );
  has(
    await s.call("trace", { track: "Get the PDF" }),
    "in block sidebar, which has no traced call",
  );
});
