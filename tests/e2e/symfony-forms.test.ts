import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const CONTROLLER = "src/Controller/SignupController.php";

const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    [CONTROLLER]: String.raw`<?php
namespace App\Controller;
use Symfony\Component\Form\{Extension, Forms};
use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Component\Validator\{Constraints, Validation};
require_once 'Symfony/Component/Form/autoload.php';
require_once 'Symfony/Component/Validator/autoload.php';
class SignupController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    #[Route('/signup')]
    function signup(Request $request) {
        $tokens = new \Symfony\Component\Security\Csrf\CsrfTokenManager();
        $form = Forms::createFormFactoryBuilder()
            ->addExtension(new Extension\Validator\ValidatorExtension(Validation::createValidator()))
            ->addExtension(new Extension\Csrf\CsrfExtension($tokens))
            ->getFormFactory()->createBuilder(options: ['csrf_protection' => $request->query->has('csrf')])
            ->add('age', options: ['constraints' => new Constraints\GreaterThan(17)])
            ->add('name', options: ['constraints' => new Constraints\NotBlank])
            ->getForm();
        $form->submit($request->request->all()); // submit
        return new Response($form->isValid() ? 'Welcome' : 'Try again'); // answer
    }
    #[Route('/labels'), Route('/lab/results')]
    function labels() { return new Response('public'); }
    #[Route('/check')]
    function check() {
        $violations = Validation::createValidator()->validate('nope', new Constraints\Url); // validate
        return new Response(count($violations)); // counted
    }
    #[Route('/rename')]
    function rename(\Doctrine\ORM\EntityManagerInterface $entities) {
        $note = $entities->find(\App\Entity\Note::class, 12);
        $note->setName($note->getName() === 'kept' ? 'kept' : 'other');
        return new Response('done');
    }
}`,
    "src/Entity/Note.php": String.raw`<?php
namespace App\Entity;
use Doctrine\ORM\Mapping as ORM;
#[ORM\Entity, ORM\Table(name: 'products')]
class Note {
    #[ORM\Id, ORM\Column] private int $id;
    #[ORM\Column] private string $name;
    function getName() { return $this->name; }
    function setName($name) { $this->name = $name; } // setter
}`,
  },
});

const post = ({ call, url }, path, form, more) =>
  call("request", { url: url(path), form, ...more });

symfony("an invalid form names its fields and their errors", async (s) => {
  has(
    await post(s, "signup", { age: "17", nick: "x" }),
    "HTTP 200",
    `invalid age: This value should be greater than 17. ← ${s.at(CONTROLLER, "submit")}\n`,
    "invalid name: This value should not be blank.\n",
    "invalid: This form should not contain extra fields.",
  );
  has(await post(s, "signup?csrf", { age: "18", name: "Ann" }), "invalid: The CSRF token is");
  lacks(await post(s, "signup", { age: "18", name: "Ann" }), "invalid");
});

symfony("a form reads as its children and their errors", async (s) => {
  const breakpoints = [s.at(CONTROLLER, "answer")];
  has(await post(s, "signup", { age: "17" }, { breakpoints }), "submitted: true");
  has(
    await s.call("property_get", { name: "$form['age']" }),
    'FormError {message: "This value should be greater than 17."',
  );
});

symfony("a validator's violations are told, and read as a list", async (s) => {
  await s.call("request", { url: s.url("check"), breakpoints: [s.at(CONTROLLER, "counted")] });
  has(await s.call("property_get", { name: "$violations[0]" }), "This value is not a valid URL.");
  has(
    await s.call("run"),
    `invalid: This value is not a valid URL. ← ${s.at(CONTROLLER, "validate")}`,
  );
});

symfony("a loaded value that a setter replaced is lost there", async (s) => {
  const way = await s.call("request", { url: s.url("rename"), track: "Product 12" });
  has(way, `Lost or replaced:\n${s.at("src/Entity/Note.php", "setter")}`, '"Product 12" → "other"');
  lacks(way, "was dropped");
});

symfony("a failed login names the exception that Symfony hides", async (s) => {
  const headers = { Authorization: `Basic ${btoa("nobody:guess")}` };
  has(
    await s.call("request", { url: s.url("check"), headers }),
    "which wraps UserNotFoundException",
  );
});

symfony("a URL without a route is told without the router's variables", async (s) => {
  const outcome = await s.call("request", { url: s.url("nowhere") });
  has(outcome, "HTTP 404", "No route found");
  lacks(outcome, "$event", "also captured");
});

symfony(
  "a refusal names the access_control rule, if the path alone chose it",
  async ({ call, url }) => {
    const labels = await call("request", { url: url("labels") });
    has(labels, "HTTP 401", /rule that matches has the path \^\/lab$/m, '"ROLE_ADMIN" was refused');
    const results = await call("request", { url: url("lab/results") });
    has(results, '"ROLE_ADMIN" was refused');
    lacks(results, "access_control");
  },
);
