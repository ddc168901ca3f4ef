import { dirname, join } from "node:path";
import CONSOLE from "../../example/bin/console" with { type: "text" };
import BOOTSTRAP from "../../example/bootstrap.php" with { type: "text" };
import DATA from "../../example/data/shop.json" with { type: "text" };
import INDEX from "../../example/public/index.php" with { type: "text" };
import CHECKOUT from "../../example/src/Checkout.php" with { type: "text" };
import CUSTOMER from "../../example/src/Customer.php" with { type: "text" };
import INVALID_ORDER from "../../example/src/InvalidOrder.php" with { type: "text" };
import PRICING from "../../example/src/Pricing.php" with { type: "text" };
import STORE from "../../example/src/Store.php" with { type: "text" };

/** The example's application, without its Docker set-up. */
export const SHOP_FILES = {
  "bin/console": CONSOLE,
  "bootstrap.php": BOOTSTRAP,
  "data/shop.json": DATA,
  "public/index.php": INDEX,
  "src/Checkout.php": CHECKOUT,
  "src/Customer.php": CUSTOMER,
  "src/InvalidOrder.php": INVALID_ORDER,
  "src/Pricing.php": PRICING,
  "src/Store.php": STORE,
};

export async function writeShop(root: string): Promise<void> {
  for (const [name, text] of Object.entries(SHOP_FILES)) {
    const path = join(root, name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeTextFile(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** `file:line` of the first line that holds `text`. */
export function placeOf(file: keyof typeof SHOP_FILES, text: string): string {
  const index = SHOP_FILES[file].split("\n").findIndex((line) => line.includes(text));
  if (index < 0) throw new Error(`The example's ${file} has no line with ${text}`);
  return `${file}:${index + 1}`;
}
