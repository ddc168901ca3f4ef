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
const PRICING = "src/Pricing.php";

/** The calls that an agent would make, from the symptom to the fix. */
export function story(url: string): DemoStep[] {
  const merge = placeOf(PRICING, "array_merge");
  const end = placeOf(PRICING, "return $prices");
  return [{
    why: `One customer cannot order product ${FILTERS}, and the app hides why. Track that number.`,
    tool: "request",
    args: {
      method: "POST",
      url: `${url}/quotes`,
      headers: { Authorization: "Bearer cafe-token" },
      body: JSON.stringify(ORDER),
      track: FILTERS,
    },
    shows: ["HTTP 500", `Product ${FILTERS} has no price`, merge],
  }, {
    why:
      "PHP made the all-digit SKU an integer key, and array_merge renumbers those. Stop there to try a fix.",
    tool: "rerun",
    args: { track: "", breakpoints: [end] },
    shows: [`break at ${end}`, "0 => 450"],
  }, {
    why: "Does array_replace keep the key?",
    tool: "eval",
    args: { expression: "array_replace($this->store->listPrices(), $special)" },
    shows: [`${FILTERS} => 450`, "1900"],
  }, {
    why: `It does. Put array_replace into ${merge}, and send the order again.`,
    edits: { [PRICING]: SHOP_FILES[PRICING].replace("array_merge", "array_replace") },
    tool: "rerun",
    args: { breakpoints: [] },
    shows: ["HTTP 200", '"totalCents":4250'],
  }];
}
