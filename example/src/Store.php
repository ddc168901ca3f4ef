<?php

declare(strict_types=1);

namespace Shop;

/** Stands in for a database. */
final class Store
{
    private const FILE = __DIR__ . '/../data/shop.json';

    public function customerWith(string $field, string $value): ?Customer
    {
        foreach ($this->table('customers') as $row) {
            if (hash_equals($row[$field], $value)) {
                return new Customer($row['name'], $row['priceLists']);
            }
        }

        return null;
    }

    public function sells(string $sku): bool
    {
        return in_array($sku, array_column($this->table('products'), 'sku'), true);
    }

    /** @return array<string, int> Cents by SKU, for every product. */
    public function listPrices(): array
    {
        return array_column($this->table('products'), 'cents', 'sku');
    }

    /** @return array<string, int> Cents by SKU, for the products on that list. */
    public function priceList(string $name): array
    {
        return $this->table('priceLists')[$name];
    }

    private function table(string $name): array
    {
        return json_decode(file_get_contents(self::FILE), true, 512, JSON_THROW_ON_ERROR)[$name];
    }
}
