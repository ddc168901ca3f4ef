<?php
namespace App\Billing;

class Customer extends \Illuminate\Database\Eloquent\Model
{
    public $timestamps = false;
    protected $table = 'users';
    protected $fillable = ['name', 'email', 'password'];
}
