/** The applications that the golden transcripts and the benchmark debug. */

export const SHOP = {
  "src/Cart.php": `<?php
namespace App;

class Customer
{
    public $name = 'Ann';
    public $address = ['city' => 'Ghent', 'zip' => '9000'];
}

class Line
{
    public $sku;
    public $qty;
    public $price;

    public function __construct(string $sku, int $qty, float $price)
    {
        [$this->sku, $this->qty, $this->price] = [$sku, $qty, $price];
    }
}

class Cart
{
    public $customer;
    public $tags = [];
    private $lines = [];

    public function __construct(array $items)
    {
        $this->customer = new Customer();
        foreach ($items as $item) {
            $this->lines[] = new Line($item['sku'], $item['qty'], $item['price']);
        }
    }

    public function total(): float
    {
        $sum = 0.0; // first
        $count = 0;
        foreach ($this->lines as $line) {
            $sum += $line->price * $line->qty; // sum
            $count += $line->qty;
        }
        $discount = $count > 2 ? 5.0 : 0.0;
        $this->tags[] = 'priced';
        $sum -= $discount;
        if ($sum < 0) {
            throw new \\DomainException("The total is negative: $sum");
        }
        return $sum; // last
    }
}
`,
  "orders.php": `<?php
require __DIR__ . '/src/Cart.php';

header('Content-Type: application/json');
try {
    $order = json_decode(file_get_contents('php://input'), true);
    $cart = new App\\Cart($order['items']);
    $total = $cart->total();
    echo json_encode(['total' => $total]); // reply
} catch (Throwable $error) {
    http_response_code(500);
    echo '{"error":"Something went wrong"}';
}
`,
  "report.php": `<?php
require __DIR__ . '/src/Cart.php';

$items = [];
for ($i = 1; $i <= $argv[1]; $i++) {
    $items[] = ['sku' => "S$i", 'qty' => 1, 'price' => $i === 137 ? -19.5 : 10.5 + $i % 7];
}
echo 'total ', (new App\\Cart($items))->total(), PHP_EOL;
`,
};

/** Invoice 7 has its currency in lower case, so no rate is found and its total is 0. */
export const INVOICES = {
  "src/Money.php": `<?php
function euros(float $amount): string
{
    return number_format($amount, 2, ',', '.') . ' EUR';
}
`,
  "src/Rates.php": `<?php
function rateFor(string $currency): float
{
    $rates = ['EUR' => 1.0, 'USD' => 0.92];
    return $rates[$currency] ?? 0;
}
`,
  "src/Invoice.php": `<?php
function totalOf(int $net, string $currency): float
{
    return $net * rateFor($currency);
}
`,
  "invoice.php": `<?php
foreach (['Money', 'Rates', 'Invoice'] as $name) require __DIR__ . "/src/$name.php";

$total = totalOf(250, 'usd');
echo '<html><title>Invoice 7</title><body><p>Total: ', euros($total), '</p></body></html>';
`,
};

export const order = (price) =>
  JSON.stringify({ items: [{ sku: "A", qty: 2, price: 9.5 }, { sku: "B", qty: 1, price }] });

const DEBIAN_PACKAGES = "/usr/share/php";
export const SYMFONY_MOUNTS = [`${DEBIAN_PACKAGES}:${DEBIAN_PACKAGES}:ro`];
export const HAS_SYMFONY = await Deno.stat(`${DEBIAN_PACKAGES}/Symfony/Bundle/FrameworkBundle`)
  .then(() => true, () => false);

/** Symfony 5.4 from Debian's packages, in production mode with its error handler on. */
export const SYMFONY = {
  "src/Cart.php": SHOP["src/Cart.php"],
  "src/OrderController.php": `<?php
namespace App;

use Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController;
use Symfony\\Component\\HttpFoundation\\Request;
use Symfony\\Component\\HttpFoundation\\Response;
use Symfony\\Component\\HttpKernel\\KernelInterface;

class OrderController extends AbstractController
{
    public function create(Request $request, KernelInterface $kernel): Response
    {
        $services = $kernel->getContainer();
        $order = json_decode($request->getContent(), true);
        $cart = new Cart($order['items']);
        $total = $cart->total();
        return $this->json(['total' => $total, 'page' => $request->query->get('page')]); // reply
    }

    public function link(Request $request): Response
    {
        $route = 'order_' . $request->query->get('to');
        return $this->redirectToRoute($route); // link
    }
}
`,
  "symfony.php": `<?php
require '${DEBIAN_PACKAGES}/Symfony/Bundle/FrameworkBundle/autoload.php';
foreach (glob('${DEBIAN_PACKAGES}/Symfony/Polyfill/Php8*/autoload.php') as $polyfill) require_once $polyfill;
require __DIR__ . '/src/Cart.php';
require __DIR__ . '/src/OrderController.php';

use Symfony\\Component\\{ErrorHandler\\ErrorHandler, HttpFoundation\\Request, HttpKernel\\Kernel};

class ShopKernel extends Kernel
{
    use Symfony\\Bundle\\FrameworkBundle\\Kernel\\MicroKernelTrait;

    public function registerBundles(): iterable { yield new Symfony\\Bundle\\FrameworkBundle\\FrameworkBundle(); }
    public function getProjectDir(): string { return __DIR__; }
    public function getCacheDir(): string { return getenv('SCRATCH') . '/cache'; }
    public function getLogDir(): string { return getenv('SCRATCH') . '/log'; }

    protected function configureContainer(Symfony\\Component\\DependencyInjection\\Loader\\Configurator\\ContainerConfigurator $container): void
    {
        $container->extension('framework', ['secret' => 'test', 'form' => false, 'validation' => false, 'router' => ['utf8' => true], 'php_errors' => ['log' => true, 'throw' => true]]);
        $container->services()->set(App\\OrderController::class)->autowire()->autoconfigure();
    }

    protected function configureRoutes(Symfony\\Component\\Routing\\Loader\\Configurator\\RoutingConfigurator $routes): void
    {
        $routes->add('order_create', '/orders')->controller([App\\OrderController::class, 'create']);
        $routes->add('order_link', '/link')->controller([App\\OrderController::class, 'link']);
    }
}

// Debian's Symfony is older than the newest PHP that it runs on here.
error_reporting(E_ALL & ~E_DEPRECATED);
ErrorHandler::register();
(new ShopKernel('prod', false))->handle(Request::createFromGlobals())->send();
`,
};
