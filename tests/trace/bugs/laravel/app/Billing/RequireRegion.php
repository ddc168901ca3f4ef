<?php
namespace App\Billing;

class RequireRegion
{
    public function handle($request, $next)
    {
        return $request->hasHeader('X-Region') ? $next($request) : response('Choose a region');
    }
}
