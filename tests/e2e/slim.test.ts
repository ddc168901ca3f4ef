import { existsSync } from "node:fs";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const AUTOLOAD = "/usr/share/php/Slim/autoload.php";
const scenario = scenarios({}, ["local"]);

const SITE = `<?php
error_reporting(E_ALL & ~E_DEPRECATED);
require '${AUTOLOAD}';
$_SERVER['REQUEST_URI'] = '/' . $_GET['page'];
$app = new Slim\\App();
$app->get('/admin', fn($request, $response) => $response->write('tools'))
    ->add(function ($request, $response, $next) {
        if (!$request->getParam('user')) {
            return $response->withRedirect('/login');
        }
        return $next($request, $response);
    });
$app->get('/gone', fn($request, $response) => $response->withStatus(410));
$app->get('/broken', function () {
    $rate = 0;
    return 1 % $rate;
});
$app->run();`;

scenario("Slim's statuses name the line that set them", async ({ write, call, url }) => {
  await write({ "slim.php": SITE });
  const get = (page, more) => call("request", { url: url(`slim.php?page=${page}`), ...more });
  has(await get("admin"), "HTTP 302 Found, set at slim.php:9");
  has(await get("gone"), "HTTP 410 Gone, set at slim.php:13");
  has(await get("broken"), "HTTP 500", "Modulo by zero", "$rate = 0");
  lacks(await get("nowhere"), "slim.php:18");
  has(await get("admin", { trace: true }), /^8 if \(!\$request->getParam\('user'\)\)/m);
}, { ignore: !existsSync(AUTOLOAD) });
