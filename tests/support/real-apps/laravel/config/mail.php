<?php
return [
    'default' => 'log',
    'mailers' => ['log' => ['transport' => 'log']],
    'from' => ['address' => 'shop@example.test', 'name' => 'Shop'],
];
