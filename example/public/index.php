<?php

declare(strict_types=1);

use Shop\Checkout;
use Shop\InvalidOrder;
use Shop\Store;

require __DIR__ . '/../bootstrap.php';

/** @return array{int, array} The status and the body. */
function handle(Store $store): array
{
    $route = $_SERVER['REQUEST_METHOD'] . ' ' . strtok($_SERVER['REQUEST_URI'], '?');
    if ($route !== 'POST /quotes') {
        return [404, ['error' => 'Try POST /quotes']];
    }
    preg_match('/^Bearer (.+)$/', $_SERVER['HTTP_AUTHORIZATION'] ?? '', $bearer);
    $customer = $store->customerWith('token', $bearer[1] ?? '');
    if ($customer === null) {
        return [401, ['error' => 'Send a valid bearer token']];
    }
    $order = json_decode(file_get_contents('php://input'), true);

    return [200, (new Checkout($store))->quote($customer, $order['items'] ?? null)];
}

try {
    [$status, $body] = handle(new Store());
} catch (InvalidOrder $error) {
    [$status, $body] = [422, ['error' => $error->getMessage()]];
} catch (Throwable $error) {
    [$status, $body] = [500, ['error' => 'Something went wrong']];
}

http_response_code($status);
header('Content-Type: application/json');
echo json_encode($body), "\n";
