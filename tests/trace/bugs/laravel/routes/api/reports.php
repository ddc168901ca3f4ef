<?php
use App\Shop\Reports;
Route::get('/report', [Reports::class, 'index']);
Route::get('/catalog', [Reports::class, 'catalog']);
Route::post('/ship/{order}', [Reports::class, 'ship']);

Route::get('/whole-price', function () {
    $order = App\Models\Order::selectRaw('round(4785 / 100, 2) as price')->withCasts(['price' => 'integer'])->first();
    return number_format($order->price, 2);
});

Route::get('/orders-page', function () {
    foreach (App\Models\Order::whereIn('id', [1, 2, 3])->get() as $each) {
        $rows[] = ['cents' => $each->id * 1100];
    }
    $order = App\Models\Order::find(1);
    $others = App\Models\Order::whereIn('id', [11, 12])->get();
    return view('orders', compact('rows', 'order', 'others'));
});
