import { join } from "node:path";
import { SERVICE, Shop } from "../doctor/shop.ts";
import { connect, has } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { isFree } from "../support/network.ts";

Deno.test({
  name: "a Compose project is debugged with no flags at all, from a subfolder too",
  ignore: IMAGES.length === 0 || !isFree(9003),
  async fn() {
    await using shop = new Shop(IMAGES.at(-1), 9003);
    await shop.up({ ini: "xdebug.mode=debug\nxdebug.client_host=host.docker.internal\n" });
    const breakpoints = ["src/Cart.php:4"];
    for (const cwd of [shop.root, join(shop.root, "src")]) {
      await using xdbg = await connect([], { cwd });
      const stop = /break at \S*src\/Cart.php:4 in total/;
      has(await xdbg.call("request", { url: shop.url, breakpoints }), stop, "$sum = 5");
      has(await xdbg.call("run"), "script finished", "200");
      has(await xdbg.call("run_command", { command: "php public/index.php", breakpoints }), stop);
      has(await xdbg.call("doctor", { url: shop.url }), "for commands and for requests");
      has(await xdbg.call("status"), "state: break", `docker compose exec -T ${SERVICE}`);
      has(await xdbg.call("run"), "script finished");
    }
  },
});
