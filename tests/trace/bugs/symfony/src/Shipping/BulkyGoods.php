<?php
namespace App\Shipping;

use Symfony\Component\EventDispatcher\Attribute\AsEventListener;

#[AsEventListener('quote.made', '__invoke', priority: 10)]
class BulkyGoods
{
    public function __invoke(Quote $quote): void
    {
        if ($quote->goods > 1000) {
            $quote->setFee($quote->getFee() + 1234); // surcharge
            $quote->stopPropagation();
        }
    }
}
