<?php
namespace App\Billing;

class Discounts
{
    private const PERCENT = ['spring' => 10, 'staff' => 30];

    public function __construct(private string $code)
    {
    }

    public function apply(int $cents): int
    {
        if (!isset(self::PERCENT[$this->code])) { // known
            return $cents;
        }
        $percent = self::PERCENT[$this->code];
        return intdiv($cents * $percent, 100); // percent
    }
}
