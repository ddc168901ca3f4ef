<?php
require dirname(__DIR__) . '/vendor/autoload.php';

$kernel = App\Kernel::fromEnvironment();
$response = $kernel->handle($request = Symfony\Component\HttpFoundation\Request::createFromGlobals());
$response->send();
$kernel->terminate($request, $response);
