import { order } from "./apps.ts";

/** Debugging tasks on the shop, each with the most calls and tokens that it may take. */
export const TASKS = [
  {
    name: "POST, stop, read the locals and a deep value, see the response",
    calls: 3,
    tokens: 600,
    async perform({ call, url, at }) {
      await call("request", {
        url: url("orders.php"),
        method: "POST",
        body: order(20),
        breakpoints: [at("orders.php", "reply")],
      });
      await call("property_get", { name: '$cart->customer->address["city"]' });
      await call("run");
    },
  },
  {
    name: "Stop, step ten lines, learn what each changed",
    calls: 2,
    tokens: 700,
    async perform({ call, url, at }) {
      await call("request", {
        url: url("orders.php"),
        method: "POST",
        body: order(20),
        breakpoints: [at("src/Cart.php", "first")],
      });
      await call("step_over", { count: 10 });
    },
  },
  {
    name: "Command, stop, read the locals, see the output",
    calls: 2,
    tokens: 350,
    async perform({ call, at }) {
      await call("run_command", {
        command: "php report.php 2",
        breakpoints: [at("src/Cart.php", "last")],
      });
      await call("run");
    },
  },
  {
    name: "Why does this request give a 500?",
    calls: 1,
    tokens: 500,
    perform: ({ call, url }) =>
      call("request", { url: url("orders.php"), method: "POST", body: order(-20) }),
  },
  {
    name: "Which of 200 iterations goes wrong?",
    calls: 1,
    tokens: 2000,
    perform: ({ call, at }) =>
      call("run_command", {
        command: "php report.php 200",
        log: [`${at("src/Cart.php", "sum")} sku={$line->sku} price={$line->price} sum={$sum}`],
      }),
  },
  {
    name: "Which line gave this variable its wrong value?",
    calls: 2,
    async perform({ call, url }) {
      await call("request", {
        url: url("orders.php"),
        method: "POST",
        body: order(1),
        record: "Cart::total",
      });
      await call("history", { variable: "$sum" });
    },
  },
  {
    name: "Why does input A work and input B fail?",
    calls: 3,
    async perform({ call, url }) {
      for (const price of [20, -20]) {
        await call("request", {
          url: url("orders.php"),
          method: "POST",
          body: order(price),
          record: "Cart::total",
        });
      }
      await call("history", { compare: true });
    },
  },
];
