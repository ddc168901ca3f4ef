<?php
use App\Shop\Reports;
Route::get('/report', [Reports::class, 'index']);
Route::get('/catalog', [Reports::class, 'catalog']);
Route::post('/ship/{order}', [Reports::class, 'ship']);

Route::get('/whole-price', function () {
    $order = App\Models\Order::selectRaw('round(4785 / 100, 2) as price')->withCasts(['price' => 'integer'])->first();
    return number_format($order->price, 2);
});
