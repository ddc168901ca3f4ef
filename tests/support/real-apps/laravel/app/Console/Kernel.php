<?php
namespace App\Console;

class Kernel extends \Illuminate\Foundation\Console\Kernel
{
    protected function commands()
    {
        $this->load(__DIR__ . '/Commands');
        foreach (glob(base_path('routes/console/*.php')) as $file) {
            require $file;
        }
    }
}
