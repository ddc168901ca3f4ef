<?php
return [
    'tax' => ['standard' => 0.19, 'reduced' => 0.07],
    'currency' => env('SHOP_CURRENCY', 'USD'),
    'min_qty' => 2,
];
