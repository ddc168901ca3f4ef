<?php
use App\Billing\{InvoiceController, InvoiceIssued, Listeners, RequireRegion};

Event::listen(InvoiceIssued::class, [Listeners::class, 'hold']);
Event::listen(InvoiceIssued::class, [Listeners::class, 'skipHeld']);
Event::listen(InvoiceIssued::class, [Listeners::class, 'notify']);

Route::get('/invoices/{user}', [InvoiceController::class, 'show']);
Route::post('/customers', [InvoiceController::class, 'register']);
Route::get('/regional', fn () => 'ok')->middleware([RequireRegion::class, 'auth']);
