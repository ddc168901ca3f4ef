<?php
namespace App\Providers;

use Illuminate\Support\Facades\Route;

class RouteServiceProvider extends \Illuminate\Foundation\Support\Providers\RouteServiceProvider
{
    public function boot()
    {
        $this->routes(function () {
            foreach ([base_path('routes/web.php'), ...glob(base_path('routes/web/*.php'))] as $file) {
                Route::middleware('web')->group($file);
            }
            foreach (glob(base_path('routes/api/*.php')) as $file) {
                Route::middleware('api')->prefix('api')->group($file);
            }
        });
    }
}
