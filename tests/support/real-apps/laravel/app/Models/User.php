<?php
namespace App\Models;

class User extends \Illuminate\Foundation\Auth\User
{
    public $timestamps = false;
    protected $guarded = [];
    protected $hidden = ['password', 'remember_token'];

    public function orders()
    {
        return $this->hasMany(Order::class);
    }
}
