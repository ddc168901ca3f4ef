<?php

declare(strict_types=1);

namespace Shop;

final class Checkout
{
    private Store $store;

    public function __construct(Store $store)
    {
        $this->store = $store;
    }

    /** @param mixed $items A list of ['sku' => string, 'qty' => int], as the customer sent it. */
    public function quote(Customer $customer, $items): array
    {
        $this->validate($items);
        $prices = (new Pricing($this->store))->pricesFor($customer);
        $total = 0;
        foreach ($items as ['sku' => $sku, 'qty' => $qty]) {
            if (!isset($prices[$sku])) {
                throw new \LogicException("Product $sku has no price");
            }
            $total += $prices[$sku] * $qty;
        }

        return ['customer' => $customer->name, 'totalCents' => $total];
    }

    private function validate($items): void
    {
        if (!is_array($items) || $items === []) {
            throw new InvalidOrder('An order needs a list of items');
        }
        foreach ($items as $item) {
            if (!is_string($item['sku'] ?? null) || !$this->store->sells($item['sku'])) {
                throw new InvalidOrder('Each item needs the sku of a product that we sell');
            }
            if (!is_int($item['qty'] ?? null) || $item['qty'] < 1 || $item['qty'] > 999) {
                throw new InvalidOrder('Each item needs a qty from 1 to 999');
            }
        }
    }
}
