<?php
use App\Shop\Reports;
Route::get('/report', [Reports::class, 'index']);
Route::get('/catalog', [Reports::class, 'catalog']);
Route::post('/ship/{order}', [Reports::class, 'ship']);
