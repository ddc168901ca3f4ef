import assert from "node:assert/strict";
import { placeOf } from "../../src/setup/demo-shop.ts";
import { Sandbox } from "../release/sandbox.ts";
import { connect, has, lacks } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { browse, eventually, freePort } from "../support/network.ts";
import { REPOSITORY } from "../support/xdbg.ts";

const SUM = placeOf("src/Checkout.php", "$total +=");
const PRINT = placeOf("bin/console", "printf");

async function debugTheExample(image) {
  using box = new Sandbox();
  const cwd = box.path(`shop-${crypto.randomUUID().slice(0, 8)}`);
  await box.run(["cp", "-R", `${REPOSITORY}/example`, cwd]);
  const env = {
    PHP_IMAGE: image,
    WEB_IMAGE: image,
    SHOP_PORT: `${freePort()}`,
    XDBG_DBG_PORT: `${freePort()}`,
  };
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => box.run("docker compose down --timeout 0", { cwd, env }));
  await box.run("docker compose up -d", { cwd, env });
  const url = `http://127.0.0.1:${env.SHOP_PORT}/quotes`;
  await eventually(async () => (await browse(url)).includes("Try POST"), "the shop answers");

  await using xdbg = await connect([], { cwd, env });
  const post = (token, items, options = {}) =>
    xdbg.call("request", {
      url,
      method: "POST",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify({ items }),
      ...options,
    });
  const filters = [{ sku: "40170725", qty: 3 }];

  const stop = await post("retail-token", filters, { breakpoints: [SUM] });
  has(stop, `break at ${SUM}`, '$sku = "40170725"', "$qty = 3", "Walk-in", "public/index.php");
  lacks(stop, "/app/");
  has(await xdbg.call("step_over"), /\$total.*1350/);
  assert.equal(await xdbg.call("eval", { expression: "$total / $qty" }), "450");
  has(await xdbg.call("run"), "HTTP 200", '{"customer":"Walk-in","totalCents":1350}');

  has(await post("cafe-token", filters), "HTTP 500", "Product 40170725 has no price", "0 => 450");
  has(await post("wrong", filters), "HTTP 401");
  has(await post("cafe-token", [{ sku: "TEA", qty: 1 }]), "HTTP 422");

  const command = "bin/console quote 'Corner Cafe' BEANS-1KG:2 MUG-WHITE";
  has(
    await xdbg.call("run_command", { command, breakpoints: [PRINT] }),
    `break at ${PRINT}`,
    "4700",
  );
  has(await xdbg.call("run"), "script finished", "Corner Cafe pays 47.00");
}

for (const image of IMAGES.length > 0 ? IMAGES : [undefined]) {
  Deno.test({
    name: `under Compose, with no flags, a POST and a command stop at breakpoints [${
      image ?? "Docker"
    }]`,
    ignore: !image,
    fn: () => debugTheExample(image),
  });
}
