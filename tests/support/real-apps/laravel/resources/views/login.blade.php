@extends('layout')
@section('title', 'Log in')
@section('content')
  <form method="post" action="/login">
    @csrf
    @error('email') <p>{{ $message }}</p> @enderror
    <input name="email"> <input name="password" type="password">
  </form>
@endsection
