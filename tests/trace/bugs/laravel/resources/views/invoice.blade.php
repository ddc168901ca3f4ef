@extends('layout')
@section('title', 'Invoice')
@section('content')
  {{-- The customer comes first. --}}
  <p>For {{ $customer }}</p>
  <p>Total: {{ $total }}</p>
  <p>Payable within 41 days</p>
@endsection
