<?php
namespace App\Billing;

class InvoiceIssued
{
    public function __construct(public \App\Models\Order $order)
    {
    }
}
