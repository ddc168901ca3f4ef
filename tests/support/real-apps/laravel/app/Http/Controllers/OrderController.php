<?php
namespace App\Http\Controllers;

use App\Jobs\ShipOrder;
use App\Models\Order;
use Illuminate\Foundation\Auth\Access\AuthorizesRequests;
use Illuminate\Http\Request;

class OrderController extends \Illuminate\Routing\Controller
{
    use AuthorizesRequests;

    public function show(Order $order)
    {
        $this->authorize('view', $order); // authorize
        return view('order', ['order' => $order]); // view
    }

    public function store(Request $request)
    {
        $fields = $request->validate(['product_id' => 'required|integer', 'qty' => 'required|integer|min:1']); // validate
        $order = $request->user()->orders()->create($fields + ['status' => 'new']); // create
        ShipOrder::dispatch($order);
        return redirect("/orders/$order->id"); // redirect
    }
}
