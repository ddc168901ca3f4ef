<?php
namespace App\Billing;

use App\Models\User;
use Illuminate\Http\Request;

class InvoiceController
{
    public function show(User $user, Request $request)
    {
        $orders = $user->orders()->limit(5)->get();
        $invoice = new Invoice($orders->all(), new Discounts($request->query('code', 'none')));
        event(new InvoiceIssued($orders->first()));
        return view('invoice', ['customer' => $user->name, 'total' => Money::format($invoice->total())]);
    }

    public function register(Request $request)
    {
        $fields = $request->all();
        $fields['name'] = $this->shorten($fields['name']);
        return Customer::create($fields + ['password' => ''])->only('id'); // create
    }

    private function shorten(string $name): string
    {
        return substr($name, 0, 12); // shorten
    }
}
