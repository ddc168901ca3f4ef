@extends('layout')
@section('title', "Order $order->id")
@section('content')
  <p>{{ $order->qty }} of {{ $order->product->name }}: {{ $order->status }}</p>
@endsection
