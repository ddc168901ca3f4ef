<?php
namespace App\Billing;

class Invoice
{
    public function __construct(private array $orders, private Discounts $discounts)
    {
    }

    public function total(): int
    {
        $sum = 0;
        foreach ($this->orders as $order) {
            $sum += $this->lineTotal($order->qty, $order->product->price); // add
        }
        return $this->discounts->apply($sum);
    }

    private function lineTotal(int $qty, int $price): int
    {
        if ($price > 900) {
            return 0; // free
        }
        return $qty * $price;
    }
}
