<?php
namespace App\Shop;

use App\Models\{Order, Product};
use Illuminate\Http\Request;
use Illuminate\Support\Facades\Cache;

class Reports
{
    public function __construct(private Tax $tax)
    {
    }

    public function index()
    {
        $orders = Order::with('product')->where('user_id', 2)->limit(6)->get();
        $rows = $orders->filter(fn ($o) => $this->counts($o))->map(function ($o) {
            $line = new Line($o->product->name, $o->qty, $o->product->price / 100);
            $line->gross = $this->tax->gross($line->net(), 'standart');
            return $line;
        })->values();
        return response()->json([
            'rows' => $rows->map->toArray(),
            'total' => round($rows->sum('gross'), 2),
            'currency' => config('shop.currency'),
        ]);
    }

    private function counts(Order $order): bool
    {
        return $order->qty > config('shop.min_qty');
    }

    public function catalog()
    {
        $items = [];
        foreach (Product::limit(8)->get()->toArray() as $p) {
            if ($this->hidden($p['price'])) {
                continue;
            }
            $items[substr($p['name'], 0, 7) . intdiv($p['id'], 2)] = ['name' => $p['name'], 'price' => $p['price']];
        }
        usort($items, fn ($a, $b) => $b['price'] <=> $a['price']);
        return ['label' => Cache::remember('label', 600, fn () => 'Winter ' . 'sale'), 'items' => array_slice($items, 1)];
    }

    private function hidden(int $price): bool
    {
        return $price > 700;
    }

    public function ship(Order $order, Request $request)
    {
        $data = $request->validate(['status' => 'string']);
        $order->status = $data['status'];
        Order::saving(function ($o) { if ($o->qty < 5) { $o->status = 'review'; } });
        $order->save();
        return ['ok' => true, 'note' => $request->input('notes')];
    }
}
