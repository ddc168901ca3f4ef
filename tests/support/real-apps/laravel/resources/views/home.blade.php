@extends('layout')
@section('title', 'Shop')
@section('content')
  <p>Hello, {{ auth()->user()->name ?? 'guest' }}.</p>
  @foreach ($products as $product)
    <p>{{ $product->name }}</p>
  @endforeach
@endsection
