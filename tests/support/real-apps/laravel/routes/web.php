<?php
use App\Http\Controllers\OrderController;
use Illuminate\Http\Request;

Route::get('/', fn () => view('home', ['products' => App\Models\Product::limit(3)->get()]));
Route::get('/login', fn () => view('login'))->name('login');
Route::post('/login', function (Request $request) {
    if (!Auth::attempt($request->only('email', 'password'))) {
        return redirect('/login')->withErrors(['email' => 'Wrong email or password.']); // refused
    }
    $request->session()->regenerate();
    return redirect()->intended('/'); // welcome
});
Route::get('/orders/{order}', [OrderController::class, 'show'])->middleware('auth');
Route::post('/orders', [OrderController::class, 'store'])->middleware('auth');
