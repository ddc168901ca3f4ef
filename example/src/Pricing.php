<?php

declare(strict_types=1);

namespace Shop;

final class Pricing
{
    private Store $store;

    public function __construct(Store $store)
    {
        $this->store = $store;
    }

    /** @return array<string, int> Cents by SKU: list prices, overridden by the customer's own. */
    public function pricesFor(Customer $customer): array
    {
        $prices = $this->store->listPrices();
        foreach ($customer->priceLists as $name) {
            $special = $this->store->priceList($name);
            $prices = array_merge($prices, $special);
        }

        return $prices;
    }
}
