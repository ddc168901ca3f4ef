import { placeOf, SHOP_FILES } from "./demo-shop.ts";

export interface DemoStep {
  readonly why: string;
  /** Files to write before the call. */
  readonly edits?: Readonly<Record<string, string>>;
  readonly tool: string;
  readonly args: Record<string, unknown>;
  /** What the result must hold for the story to be true. */
  readonly shows: readonly string[];
}

const FILTERS = "40170725";
const ORDER = { items: [{ sku: "BEANS-1KG", qty: 2 }, { sku: FILTERS, qty: 1 }] };
const CHECKOUT = "src/Checkout.php";
const PRICING = "src/Pricing.php";

/** The calls that an agent would make, from the symptom to the fix. */
export function story(url: string): DemoStep[] {
  const merge = placeOf(PRICING, "array_merge");
  const end = placeOf(PRICING, "return $prices");
  const sum = placeOf(CHECKOUT, "$total +=");
  return [{
    why: "One customer's order fails, and the app hides the error. Send it, and log each item.",
    tool: "request",
    args: {
      method: "POST",
      url: `${url}/quotes`,
      headers: { Authorization: "Bearer cafe-token" },
      body: JSON.stringify(ORDER),
      log: [`${sum} sku={$sku} cents={$prices[$sku]}`],
    },
    shows: ["HTTP 500", `Product ${FILTERS} has no price`, "0 => 450", "cents=1900"],
  }, {
    why: `$prices has a key 0, and no ${FILTERS}. Record the pricing, and stop at its end.`,
    tool: "rerun",
    args: { record: "Shop\\Pricing::pricesFor", breakpoints: [end] },
    shows: [`break at ${end}`, "0 => 450"],
  }, {
    why: "It is wrong here already. Ask the recording which line did it.",
    tool: "history",
    args: { variable: "$prices" },
    shows: [merge, `$prices[${FILTERS}]: 450 → (unset)`],
  }, {
    why:
      "PHP made the all-digit SKU an integer key, and array_merge renumbers those. Try a fix, live.",
    tool: "eval",
    args: { expression: "array_replace($this->store->listPrices(), $special)" },
    shows: [`${FILTERS} => 450`, "1900"],
  }, {
    why: `The key survives. Put array_replace into ${merge}, and send the order again.`,
    edits: { [PRICING]: SHOP_FILES[PRICING].replace("array_merge", "array_replace") },
    tool: "rerun",
    args: { record: "", breakpoints: [] },
    shows: ["HTTP 200", "cents=450", '"totalCents":4250'],
  }];
}
