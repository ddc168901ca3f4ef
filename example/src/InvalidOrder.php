<?php

declare(strict_types=1);

namespace Shop;

/** The customer's mistake, not ours. */
final class InvalidOrder extends \DomainException
{
}
