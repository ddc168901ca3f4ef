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
    #[Route('/nested')]
    function nested() {
        return $this->render('exam.html.twig', ['exam' => ['venue' => ucwords('corn exchange')]]);
    }
}`,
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
