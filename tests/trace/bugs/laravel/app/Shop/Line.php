<?php
namespace App\Shop;

class Line
{
    public float $gross = 0;

    public function __construct(public string $name, public int $qty, public float $unit)
    {
    }

    public function net(): float
    {
        return $this->qty * $this->unit;
    }

    public function toArray(): array
    {
        return ['name' => $this->name, 'gross' => $this->gross];
    }
}
