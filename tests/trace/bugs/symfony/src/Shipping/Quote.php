<?php
namespace App\Shipping;

class Quote extends \Symfony\Contracts\EventDispatcher\Event
{
    private int $fee = 495;

    public function __construct(public int $goods = 0)
    {
    }

    public function getFee(): int
    {
        return $this->fee;
    }

    public function setFee(int $fee): void
    {
        $this->fee = $fee; // set
    }
}
