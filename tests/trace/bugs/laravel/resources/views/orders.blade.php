@foreach($rows as $row)
<p>{{ $row['cents'] }} cents</p>
@endforeach
@foreach($others as $order)
<a>Order #{{ $order->id }}</a>
@endforeach
<h1>{{ $order->status }}</h1>
