import { placeOf, SHOP_FILES } from "./demo-shop.ts";

export interface Step {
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
const PRICING = "src/Pricing.php";

/** The calls that an agent would make, from the symptom to the fix. */
export function story(url: string): Step[] {
  const merge = placeOf(PRICING, "array_merge");
  return [{
    why: "One customer's order fails, and the app hides the error. Send it, with no breakpoint.",
    tool: "request",
    args: {
      method: "POST",
      url: `${url}/quotes`,
      headers: { Authorization: "Bearer cafe-token" },
      body: JSON.stringify(ORDER),
    },
    shows: [
      "500",
      `Product ${FILTERS} has no price`,
      placeOf("src/Checkout.php", "LogicException"),
    ],
  }, {
    why: `${FILTERS} is missing from $prices. Log what the store gives, and record the pricing.`,
    tool: "rerun",
    args: { log: [`${merge} list={$name} prices={$prices}`], record: "Shop\\Pricing::pricesFor" },
    shows: [`${FILTERS} => 450`],
  }, {
    why: "The store has the price. Ask the recording which line lost it.",
    tool: "history",
    args: { variable: "$prices" },
    shows: [`$prices[${FILTERS}]: 450 → (unset)`],
  }, {
    why: "PHP made the all-digit SKU an integer key, and array_merge renumbers those. Stop there.",
    tool: "rerun",
    args: { breakpoints: [merge], log: [], record: "" },
    shows: [`break at ${merge}`],
  }, {
    why: "Try a fix on the live values.",
    tool: "eval",
    args: { expression: "array_replace($prices, $special)" },
    shows: [`${FILTERS} => 450`, "1900"],
  }, {
    why: `The key survives. Put array_replace into ${merge}, and send the order again.`,
    edits: { [PRICING]: SHOP_FILES[PRICING].replace("array_merge", "array_replace") },
    tool: "rerun",
    args: { breakpoints: [] },
    shows: ["200", '"totalCents":4250'],
  }];
}
