<?php
namespace App\Shop;

class Tax
{
    public function gross(float $net, string $class): float
    {
        return round($net * (1 + $this->rate($class)), 2);
    }

    private function rate(string $class): float
    {
        return config("shop.tax.$class", config('shop.tax.reduced'));
    }
}
