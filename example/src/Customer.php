<?php

declare(strict_types=1);

namespace Shop;

final class Customer
{
    public string $name;

    /** @var string[] Names of price lists. A later one wins. */
    public array $priceLists;

    public function __construct(string $name, array $priceLists)
    {
        $this->name = $name;
        $this->priceLists = $priceLists;
    }
}
