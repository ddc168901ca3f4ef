import { createHash } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { output } from "../stack.ts";

const HERE = import.meta.dirname;
const SHOP_SQL = join(HERE, "shop.sql");

const exists = (path) => Deno.stat(path).then(() => true, () => false);

/** A file or folder that `make` writes once for each version of the package and of `inputs`. */
async function cached(debianPackage, make, inputs = []) {
  const hash = createHash("sha256").update(String(make));
  hash.update(await output(["dpkg-query", "-W", debianPackage]));
  for (const input of inputs) hash.update(await Deno.readFile(input));
  const cache = join(tmpdir(), `xdbg-real-apps-${Deno.uid()}`);
  const path = join(cache, `${debianPackage}-${hash.digest("hex").slice(0, 12)}`);
  if (await exists(path)) return path;
  await Deno.mkdir(cache, { recursive: true });
  const draft = `${path}.${crypto.randomUUID()}`;
  await make(draft);
  // A folder cannot replace the one that another test process has finished meanwhile.
  await Deno.rename(draft, path).catch(() => Deno.remove(draft, { recursive: true }));
  return path;
}

/** Hard links are much quicker than copies. A test's `write` replaces a link, never its content. */
async function linkInto(target, source) {
  await Deno.mkdir(target, { recursive: true });
  await output(["cp", "-al", `${source}/.`, target]);
}

const folders = (root, names) =>
  Promise.all(names.map((name) => Deno.mkdir(join(root, name), { recursive: true })));

/**
 * For each application: `addPackages` lays the framework into the project, `seed` gives the SQL
 * file of its database, and `afterWrite` makes it notice a test's files.
 */
export const RECIPES = {
  wordpress: {
    documentRoot: ".",
    debug: false,
    async addPackages(root) {
      const core = await cached("wordpress", async (draft) => {
        await output(["cp", "-rL", "/usr/share/wordpress", draft]);
        for (const name of ["wp-config.php", ".htaccess", "wp-content/plugins"]) {
          await Deno.remove(join(draft, name), { recursive: true });
        }
      });
      await linkInto(root, core);
    },
    seed({ root, env, database }) {
      const installer = join(HERE, "install-wordpress.php");
      return cached("wordpress", async (draft) => {
        await output(["php", installer], { cwd: root, env });
        await Deno.writeTextFile(draft, await database.dump());
      }, [installer]);
    },
    /** Activates each plugin whose main file is named as its folder. */
    async afterWrite({ root, database }) {
      const plugins = [];
      for await (const { name } of Deno.readDir(join(root, "wp-content/plugins"))) {
        const file = `${name}/${name}.php`;
        if (await exists(join(root, "wp-content/plugins", file))) plugins.push(file);
      }
      const entries = plugins.sort().map((file, index) => `i:${index};s:${file.length}:"${file}";`);
      const list = `a:${plugins.length}:{${entries.join("")}}`;
      await database.sql(
        `UPDATE wp_options SET option_value = '${list}' WHERE option_name = 'active_plugins'`,
      );
    },
  },
  laravel: {
    documentRoot: "public",
    debug: true,
    async addPackages(root) {
      const framework = await cached(
        "php-laravel-framework",
        (draft) => output(["cp", "-rL", "/usr/share/php/Illuminate", draft]),
      );
      await linkInto(join(root, "vendor/laravel/framework/src/Illuminate"), framework);
      await folders(root, ["bootstrap/cache", "storage/app", "storage/logs"]);
      await folders(join(root, "storage/framework"), ["cache", "sessions", "views"]);
    },
    seed: () => SHOP_SQL,
    afterWrite() {},
  },
  symfony: {
    documentRoot: "public",
    debug: true,
    addPackages: (root) => folders(root, ["var/cache", "var/log", "var/sessions"]),
    seed: () => SHOP_SQL,
    /** Compiles the container anew, without Xdebug. */
    async afterWrite({ root, env }, names) {
      if (!names.some((name) => /^(src|config)\//.test(name))) return;
      await output(["sh", "-c", "rm -rf var/cache/* && php bin/console --version"], {
        cwd: root,
        env,
      });
    },
  },
};
