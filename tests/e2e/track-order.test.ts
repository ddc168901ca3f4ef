import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

const CLASSES = `class Cap { function apply($sum) { return min($sum, 2000); } }
class Excess { function apply($sum) { return $sum - 117; } }
class Idle { function apply($sum) { return $sum; } }`;

scenario("steps that made a value in turn come with their order and their list", async (s) => {
  await s.write({ "steps.php": `<?php\n${CLASSES}` });
  const source = `require 'steps.php';
function assess($sum) {
$steps = [
20 => new Excess,
10 => new Cap,
30 => new Idle,
];
ksort($steps);
foreach ($steps as $step) $sum = $step->apply($sum);
return $sum;
}
echo 'Pays ' . assess(3000);`;
  const answer = await way(s, source, "1883");
  has(
    answer,
    "a.php:10 ran in turn Cap, Excess, Idle. Named at:\n :5  20 => new Excess,\n :6  10 => new Cap,",
  );
});

scenario(
  "heirs that share one method are steps of their own, each with its priority",
  async (s) => {
    await s.write({
      "Step.php": `<?php
abstract class Step {
static function priority() {
return 20;
}
function apply($sum) {
return $sum + $this->cost($sum);
}
}`,
      "Water.php":
        "<?php\nclass Water extends Step {\nconst PRIORITY = 80;\nfunction cost($sum) { return 2417; }\n}",
      "Relief.php":
        "<?php\nclass Relief extends Step {\nfunction cost($sum) { return -intdiv($sum, 2); }\n}",
    });
    const source = `foreach (['Step', 'Water', 'Relief'] as $class) require "$class.php";
function price($steps, $sum) {
foreach ($steps as $step) $sum = $step->apply($sum);
return $sum;
}
echo price([new Water, new Relief], 8001);`;
    has(
      await way(s, source, "5209"),
      "ran in turn Water, Relief.",
      "Water.php:3  const PRIORITY = 80;",
      "Step.php:4  static function priority() { … return 20;",
    );
  },
);

scenario("one step on the way has its order told if a later step also adds", async (s) => {
  const source = (steps) =>
    `class Bill {
public $lines = ['berth' => 3060];
function total() { return array_sum($this->lines); }
function add($code, $pence) {
$this->lines[$code] = (int) round($pence);
}
}
class Tax { function apply($bill) { $bill->add('tax', $bill->total() / 5); } }
class Width { function apply($bill) { $bill->add('width', 1500); } }
function assess($steps) {
$bill = new Bill;
foreach ($steps as $step) $step->apply($bill);
return $bill;
}
echo 'VAT ' . assess([${steps}])->lines['tax'];`;
  has(await way(s, source("new Tax, new Width"), "612"), "ran in turn Tax, Width.");
  lacks(await way(s, source("new Tax"), "612"), "ran in turn");
});

scenario("a loop over records of several classes is no order of steps", async (s) => {
  const source = `${CLASSES}
function total($items) {
$sum = 3000;
foreach ($items as $item) $sum = $item->apply($sum);
return $sum;
}
echo total([new Cap, new Excess, new Excess]);`;
  lacks(await way(s, source, "1766"), "ran in turn");
});

const laravelStep = (name, body) =>
  `<?php namespace App;\nclass ${name} {\nfunction handle($sum, $next) {\nreturn $next(${body});\n}\n}`;
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "app/Cap.php": laravelStep("Cap", "min($sum, 2000)"),
    "app/Excess.php": laravelStep("Excess", "$sum - 117"),
    "routes/web/order.php": String.raw`<?php
Route::get('/piped', function () {
    $steps = [App\Cap::class, App\Excess::class]; // steps
    return ['pays' => app(Illuminate\Pipeline\Pipeline::class)->send(3000)->through($steps)->thenReturn()];
});`,
  },
});

laravel("the steps of a Pipeline come with their order", async (app) => {
  const answer = await app.call("request", { url: app.url("piped"), track: "1883" });
  has(answer, "routes/web/order.php:4 ran in turn Cap, Excess. Named at:\n :3  $steps = [");
});

const symfonyStep = (name, body, attribute = "") =>
  `<?php\nnamespace App\\Step;\n${attribute}\nclass ${name} {\nfunction apply($sum) {\nreturn ${body};\n}\n}`;
const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    "config/services.yaml": `${
      Deno.readTextFileSync(
        new URL("../support/real-apps/symfony/config/services.yaml", import.meta.url),
      )
    }
  App\\Step\\Cap:
    tags: [{ name: step, priority: 25 }]
  App\\Step\\Excess:
    tags: [step]
`,
    "src/Step/Cap.php": symfonyStep("Cap", "min($sum, 2000)"),
    "src/Step/Excess.php": symfonyStep(
      "Excess",
      "$sum - 117",
      "#[\\Symfony\\Component\\DependencyInjection\\Attribute\\AsTaggedItem(priority: 5)]",
    ),
    "src/Controller/StepController.php": String.raw`<?php
namespace App\Controller;
use Symfony\Component\{DependencyInjection\Attribute\TaggedIterator, Routing\Annotation\Route};
class StepController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function __construct(#[TaggedIterator('step')] private iterable $steps) {}
    #[Route('/stepped')]
    function stepped() {
        $sum = 3000;
        foreach ($this->steps as $step) {
            $sum = $step->apply($sum);
        }
        return $this->json(['pays' => $sum]);
    }
    #[Route('/quit')]
    function quit() { return $this->render('fen.html.twig'); }
    #[Route('/visit')]
    function visit() {
        $visit = new class { public $seen = []; private string $inspector;
            function getInspector(): string { return $this->inspector; }
            function setInspector(string $name) { $this->inspector = $name; } };
        $this->createFormBuilder($visit)->add('inspector')->getForm()->submit(['inspector' => 'Bell']);
        return $this->json($visit->getInspector());
    }
    #[Route('/nested')]
    function nested() {
        return $this->render('exam.html.twig', ['exam' => ['venue' => ucwords('corn exchange')]]);
    }
}`,
    "config/packages/texts.yaml":
      'framework: { default_locale: en, translator: { default_path: "%kernel.project_dir%/translations" }, form: { csrf_protection: false } }\n',
    "translations/messages.en.yaml": "quit: { gate: Return the key, review: You may appeal }\n",
    "templates/quit.html.twig":
      "{% set parts = parts|default(['gate', 'review']) %}\n{% for part in parts %}{{ ('quit.' ~ part)|trans }}{% endfor %}\n",
    "templates/fen.html.twig": "{% extends 'quit.html.twig' %}\n{% set parts = ['gate'] %}\n",
    "templates/paper.html.twig":
      "Dear parent\n{% block closing %}\n{% block details %}{% endblock %}\n{% endblock %}\n",
    "templates/moor.html.twig":
      "{% extends 'paper.html.twig' %}\n{% block closing %}Yours{% endblock %}\n",
    "templates/exam.html.twig":
      "{% extends 'moor.html.twig' %}\n{% block details %}At {{ exam.venue }}{% endblock %}\n",
  },
});

symfony("tagged services come with the lines that give their priority", async (app) => {
  has(
    await app.call("request", { url: app.url("stepped"), track: "1883" }),
    "StepController.php:10 ran in turn Cap, Excess. Named at:",
    /config\/services.yaml:\d+ {2}App\\Step\\Cap: tags: \[\{ name: step, priority: 25 \}\]\n/,
    /src\/Step\/Excess.php:3 .*AsTaggedItem\(priority: 5\)/,
  );
});

symfony("a block that never ran names the block that replaced the one around it", async (app) => {
  has(
    await app.call("request", { url: app.url("nested"), track: "Corn Exchange" }),
    /exam.html.twig:2 .*⇒ in block details, which has no traced call/,
    /← templates\/moor.html.twig:2 .*⇒ ran instead of block closing at templates\/paper.html.twig:2,/,
  );
});

symfony("a translation whose key is joined leads to the lists of its last part", async (app) => {
  // The first request compiles the catalogue.
  await app.call("request", { url: app.url("quit") });
  has(
    await app.call("request", { url: app.url("quit"), track: "You may appeal" }),
    "templates/quit.html.twig:1  {% set parts = parts|default(",
    "templates/fen.html.twig:2  {% set parts = ['gate'] %}",
  );
});

symfony("a form's look at a field that is not yet set is no throw of note", async (app) => {
  const answer = await app.call("request", { url: app.url("visit"), trace: true });
  has(answer, '"Bell"');
  lacks(answer, "before initialization", "threw");
});
