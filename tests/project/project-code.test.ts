import assert from "node:assert/strict";
import { LAYOUTS } from "../../src/frameworks/all.ts";
import { Codebase } from "../../src/project/codebase.ts";
import { Layout } from "./layout.ts";

async function pathsOf(layout, flags = [], env = {}) {
  const workspace = layout.open(["--container-exec", "", ...flags], { env });
  return new Codebase(await workspace.project(), LAYOUTS).paths;
}

async function check(layout, { own, vendor, flags, env }) {
  const paths = await pathsOf(layout, flags, env);
  const found = [...own, ...vendor].filter((file) => paths.isProjectCode(layout.path(file)));
  assert.deepEqual(found, own);
}

const SITES = {
  "WordPress": {
    marker: "wp-includes/version.php",
    own: ["wp-config.php", "wp-content/plugins/a/a.php", "wp-content/themes/t/index.php"],
    vendor: ["index.php", "wp-login.php", "wp-admin/post.php", "wp-content/plugins/a/vendor/x.php"],
  },
  "Bedrock": {
    marker: "web/wp/wp-includes/version.php",
    own: ["config/application.php", "web/app/plugins/a/a.php", "web/wp-config.php"],
    vendor: ["web/index.php", "web/wp/wp-includes/option.php", "web/wp/wp-settings.php"],
  },
  "Drupal": {
    marker: "web/core/lib/Drupal.php",
    own: ["web/modules/custom/a/a.module", "web/sites/default/settings.php"],
    vendor: ["web/index.php", "web/core/modules/node/node.module"],
  },
  "Joomla": {
    marker: "libraries/src/Version.php",
    own: ["components/com_shop/shop.php", "templates/t/index.php"],
    vendor: [
      "index.php",
      "administrator/includes/app.php",
      "libraries/src/Factory.php",
      "components/com_content/router.php",
    ],
  },
  "MediaWiki": {
    marker: "includes/WebStart.php",
    own: ["LocalSettings.php", "extensions/A/includes/Hooks.php"],
    vendor: ["index.php", "includes/Setup.php"],
  },
  "a project with no framework": {
    marker: "composer.json",
    own: ["index.php", "includes/a.php", "core/a.php", "wp-admin/a.php"],
    vendor: ["vendor/a/a.php"],
  },
};

for (const [name, site] of Object.entries(SITES)) {
  Deno.test(`project code in ${name}`, async () => {
    using layout = new Layout({ [site.marker]: "" });
    await check(layout, site);
  });
}

Deno.test("the vendor setting has the last word, from a flag, a variable or the file", async () => {
  const globs = ["./lib/", "!lib/ours", "**/*.gen.php", "!vendor/acme", "!wp-includes/option.php"];
  const expected = {
    own: ["library/a.php", "lib/ours/a.php", "vendor/acme/a.php", "wp-includes/option.php"],
    vendor: ["lib/a.php", "src/a.gen.php", "vendor/other/a.php", "wp-includes/post.php"],
  };
  using layout = new Layout({ "wp-includes/version.php": "" });
  await check(layout, { ...expected, flags: globs.flatMap((glob) => ["--vendor", glob]) });
  await check(layout, { ...expected, env: { XDBG_VENDOR: globs.join() } });
  layout.write({ "xdbg.json": JSON.stringify({ vendor: globs }) });
  await check(layout, expected);
});

Deno.test("a plugin that is linked in from outside the root is project code", async () => {
  using layout = new Layout({
    "wp-includes/version.php": "",
    "wp-content/plugins/index.php": "",
    "../sale/sale.php": "",
  });
  Deno.symlinkSync(layout.path("../sale"), layout.path("wp-content/plugins/sale"));
  const paths = await pathsOf(layout);
  assert.ok(paths.isProjectCode(layout.path("../sale/sale.php")));
  assert.equal(paths.show(layout.path("../sale/sale.php")), "wp-content/plugins/sale/sale.php");
});

Deno.test("MediaWiki's bundled skins count as published, and no extension does", async () => {
  const manifest = (page) => JSON.stringify({ url: `https://www.mediawiki.org/wiki/${page}` });
  using layout = new Layout({
    "includes/WebStart.php": "",
    "skins/Vector/skin.json": manifest("Skin:Vector"),
    "skins/Ours/skin.json": "{}",
    "extensions/Shop/extension.json": manifest("Extension:BoilerPlate"),
  });
  const paths = await pathsOf(layout);
  const published = ["skins/Vector", "skins/Ours", "extensions/Shop"]
    .filter((folder) => paths.publishedFolderOf(paths.resolve(`${folder}/a.php`)));
  assert.deepEqual(published, ["skins/Vector"]);
});
