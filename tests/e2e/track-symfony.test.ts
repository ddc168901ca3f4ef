import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const CONTROLLER = "src/Controller/HireController.php";
const CARD = "<h2>Meeting: {{ item.title }}</h2>\n";

const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    "config/packages/services.yaml":
      `framework: { default_locale: en, translator: { default_path: "%kernel.project_dir%/translations" } }
services:
  hire.year: { class: App\\Entity\\Year, arguments: [4], public: true }
`,
    "translations/messages.en.yaml":
      "hire: { taken: The hall is taken, lift: We will collect you }\n",
    "templates/quote.html.twig":
      "{% for label, amount in lines %}<li>{{ label }}: {{ amount|number_format }}</li>{% endfor %}\n",
    "templates/bands.html.twig":
      "{% for band in bands %}<li>{{ band.hourly|number_format }}</li>{% endfor %}\n",
    "config/packages/twig.yaml": 'twig: { paths: ["%kernel.project_dir%/branding"] }\n',
    "templates/board/show.html.twig":
      "{{ include('parts/card.html.twig') }} {{ include('parts/foot.html.twig') }}\n",
    "templates/parts/show.html.twig": "<h1>Parts of {{ item.maker }}</h1>\n",
    "templates/parts/card.html.twig":
      `${CARD}<p>At {{ item.venue }}</p>\n<p>Doors open early</p>\n`,
    "branding/parts/card.html.twig": CARD,
    "templates/paper.html.twig": "{{ 'hire.taken'|trans }}\n",
    "templates/letter.html.twig":
      "{% extends 'paper.html.twig' %}\n{% block travel %}{{ 'hire.lift'|trans }}{% endblock %}\n",
    "templates/parts/foot.html.twig": "Thank you\n",
    "src/Entity/Year.php": `<?php
namespace App\\Entity;
class Year {
    function __construct(private int $firstMonth) {}
    function fee() { return $this->firstMonth * 317; }
}`,
    "src/Entity/Label.php": String.raw`<?php
namespace App\Entity;
use Doctrine\ORM\Mapping as ORM;
#[ORM\Entity, ORM\Table(name: 'orders')]
class Label {
    #[ORM\Id, ORM\Column] private int $id;
    #[ORM\Column] private string $status;
    #[ORM\Column] private int $qty;
    function getText() { return $this->status . '!'; }
}`,
    "src/Entity/Cheap.php": String.raw`<?php
namespace App\Entity;
class Cheap extends \Doctrine\ORM\Query\Filter\SQLFilter {
    function addFilterConstraint($entity, $alias): string {
        return $entity->getName() === Product::class ? "$alias.id < 3" : '';
    }
}`,
    [CONTROLLER]: String.raw`<?php
namespace App\Controller;
use App\Entity\{Cheap, Label, Order, Product};
use Doctrine\ORM\EntityManagerInterface;
use Symfony\Component\{HttpFoundation\Response, Routing\Annotation\Route};
class HireController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    function __construct(private EntityManagerInterface $em, private \Symfony\Component\HttpKernel\KernelInterface $kernel) {}
    #[Route('/quote')]
    function quote() {
        $lines = ['room' => 6000];
        $lines['relief'] = intdiv($lines['room'] * 8, 10);
        return $this->render('quote.html.twig', ['lines' => $lines]);
    }
    #[Route('/bands')]
    function bands() {
        $cache = new \Symfony\Component\Cache\Adapter\FilesystemAdapter('hire', 0, $this->kernel->getCacheDir());
        $bands = $this->cached($cache);
        return $this->render('bands.html.twig', ['bands' => $bands]);
    }
    #[Route('/rates')]
    function rates() {
        $cache = new \Symfony\Component\Cache\Adapter\FilesystemAdapter('hire', 0, $this->kernel->getCacheDir());
        $rate = $cache->get($this->keyOf('Main'), fn () => 7);
        return $this->json($this->doubled($rate));
    }
    function keyOf($name) {
        return 'rate.' . strtolower($name);
    }
    function doubled($rate) { return 2 * $rate; }
    function cached($cache) {
        return $cache->get('bands', fn () => [['hourly' => 617 * 2]]);
    }
    #[Route('/board')]
    function board() {
        $item = ['title' => 'Plots', 'venue' => ucwords('the pavilion'), 'maker' => ucwords('acme works')];
        return $this->render('board/show.html.twig', ['item' => $item]);
    }
    #[Route('/letter')]
    function letter() { return $this->render('letter.html.twig'); }
    #[Route('/fee')]
    function fee() { return new Response('Fee ' . $this->kernel->getContainer()->get('hire.year')->fee()); }
    #[Route('/taken')]
    function taken(\Symfony\Contracts\Translation\TranslatorInterface $translator) {
        $key = strlen('abc') > 2 ? 'hire.taken' : 'hire.free';
        return new Response($translator->trans($key));
    }
    #[Route('/tags')]
    function labels() {
        $this->em->getConnection()->executeStatement("UPDATE orders SET status = IF(id = 11, 'boxed up', 'sent off') WHERE id IN (11, 12)");
        $labels = [$this->em->find(Label::class, 11), $this->em->find(Label::class, 12)];
        return new Response($labels[0]->getText());
    }
    function narrow() {
        $this->em->getConfiguration()->addFilter('cheap', Cheap::class);
        $this->em->getFilters()->enable('cheap');
    }
    #[Route('/narrowed')]
    function narrowed() {
        $this->narrow();
        $products = $this->em->getRepository(Product::class)->findAll();
        return $this->json(array_map(fn ($product) => $product->getName(), $products));
    }
    #[Route('/unnarrowed')]
    function unnarrowed() {
        $this->narrow();
        return new Response('Pieces ' . 617 * $this->em->find(Order::class, 1)->getQty());
    }
}`,
  },
});

const track = ({ call, url }, path, text) => call("request", { url: url(path), track: text });

symfony("a round number is followed through a template's loop", async (s) => {
  has(await track(s, "quote", "4,800"), "intdiv($lines['room'] * 8, 10);");
});

symfony("a cache that answered stays in a long way", async (s) => {
  await s.call("request", { url: s.url("bands") });
  has(await track(s, "bands", "1,234"), "get() did not call its closure");
});

symfony("the story quotes a line that the cache answered, and its key's maker", async (s) => {
  const story = () => s.call("request", { url: s.url("rates"), trace: true });
  lacks(await story(), "from the cache");
  has(await story(), /fn \(\) => 7\);.*from the cache/, "return 'rate.' . strtolower($name);");
});

symfony("a small number that the container injected names its service", async (s) => {
  has(await track(s, "fee", "1268"), "new \\App\\Entity\\Year(4)");
});

symfony("a translated text leads to the choice of its key", async (s) => {
  has((await track(s, "taken", "The hall is taken")).split("Code that")[0], "'hire.free'");
});

symfony("a getter that joins fields leads to the query of its own entity", async (s) => {
  const answer = await track(s, "tags", "boxed up!");
  has(answer, "WHERE t0.id = ? [11]");
  lacks(answer, "[12]");
});

symfony("a filter is shown where it narrowed a query, and only there", async (s) => {
  has(await track(s, "narrowed", "Product 7"), "->enable('cheap');", '"$alias.id < 3"');
  lacks(await track(s, "unnarrowed", "Pieces"), "addFilterConstraint");
});

symfony("a template's copy that lacks a field or a text names its original", async (s) => {
  const told = "branding/parts/card.html.twig ran, and lacks what a template of its name has:\n";
  has(await track(s, "board", "The Pavilion"), `${told}templates/parts/card.html.twig:2`);
  has(await track(s, "board", "Doors open early"), `${told}templates/parts/card.html.twig:3`);
  lacks(await track(s, "board", "Acme Works"), "a template of its name");
});

symfony("a translation that nothing asked for names the block that has its key", async (s) => {
  const answer = await track(s, "letter", "We will collect you");
  has(answer, "templates/letter.html.twig:2", "in block travel, which has no traced call");
  lacks(answer, "Last held");
});
