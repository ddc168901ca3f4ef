<?php
namespace App\Billing;

class Listeners
{
    public function hold(InvoiceIssued $event)
    {
        $event->order->status = 'held'; // hold
    }

    public function skipHeld(InvoiceIssued $event)
    {
        return $event->order->status !== 'held';
    }

    public function notify(InvoiceIssued $event)
    {
        error_log('issued');
    }
}
