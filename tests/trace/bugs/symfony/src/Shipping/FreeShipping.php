<?php
namespace App\Shipping;

use Symfony\Component\EventDispatcher\EventSubscriberInterface;

class FreeShipping implements EventSubscriberInterface
{
    public static function getSubscribedEvents(): array
    {
        return ['quote.made' => 'waive'];
    }

    public function waive(Quote $quote): void
    {
        if ($quote->goods > 500) {
            $quote->setFee(0);
        }
    }
}
