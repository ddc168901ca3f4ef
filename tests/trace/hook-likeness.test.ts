import assert from "node:assert/strict";
import { likenessOfHooks } from "../../src/trace/questions/hook-likeness.ts";

const CASES = [
  ["plot.visit.recorded", "plot.visit_recorded", "respelling"],
  ["orderPlaced", "order.placed", "respelling"],
  ["shop_order_canceled", "shop_order_cancelled", "slip"],
  ["App\\Events\\Paid", "App\\Providers\\Paid", "slip"],
  ["App\\Event\\ClaimPricedEvent", "claim.priced", "respelling"],
  ["shop_credit_issued", "shop_voucher_issued", "sibling"],
  ["shop_order_created", "shop_order_deleted", "family"],
  ["shop_order_created", "blog_order_created", undefined],
  ["order_paid", "invoice_paid", undefined],
  ["form_12_saved", "form_13_saved", undefined],
  ["shop_add", "shop_ads", undefined],
  ["App\\Events\\Paid", "App\\Events\\Said", undefined],
  ["order_paid", "order_paid", undefined],
];

Deno.test("two hooks' names are alike by their words, by a slip, or by all but one later word", () => {
  for (const [fired, added, likeness] of CASES) {
    assert.equal(likenessOfHooks(fired, added), likeness, `${fired} and ${added}`);
  }
});
