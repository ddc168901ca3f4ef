import assert from "node:assert/strict";
import * as fc from "fast-check";
import { pathFromUri, PathMap, uriFromPath } from "../../src/project/paths.ts";

const SEEDED = { seed: 9003, numRuns: 300 };
const segment = fc.array(fc.constantFrom(..."ab #+%é€?&.'20"), { minLength: 1, maxLength: 6 }).map((
  chars,
) => chars.join("")).filter((name) => !/^\.\.?$/.test(name));
const relative = fc.array(segment, { minLength: 1, maxLength: 4 }).map((segments) =>
  segments.join("/")
);
const mapOf = (root, ...pairs) =>
  new PathMap({
    root,
    showRelative: true,
    mappings: pairs.map(([host, container]) => ({ host, container })),
  });

Deno.test("a path survives the way to the engine and back, however it was given", () => {
  fc.assert(
    fc.property(
      fc.constantFrom("/home/", "C:/Users/"),
      relative,
      relative,
      relative,
      (top, hostFolder, containerFolder, file) => {
        const [host, container] = [top + hostFolder, `/srv/${containerFolder}`];
        const paths = mapOf(host, [host, container]);
        const spellings = [file, `./${file}`, `${host}/${file}`, `${container}/${file}`];
        if (top !== "/home/") spellings.push(`c${host.slice(1)}/${file}`.replaceAll("/", "\\"));
        for (const given of spellings) {
          const reported = pathFromUri(uriFromPath(paths.resolve(given)));
          assert.deepEqual([reported, paths.show(reported), paths.toHost(reported)], [
            `${container}/${file}`,
            file,
            `${host}/${file}`,
          ]);
        }
      },
    ),
    SEEDED,
  );
});

Deno.test("paths match by whole segments, and the longest mapping wins", () => {
  const paths = mapOf("/home/shop", ["/home/shop", "/app"], ["/home/lib", "/app/packages/lib"]);
  assert.equal(paths.toHost("/app2/a.php"), undefined);
  assert.equal(paths.toHost("/app/../etc/passwd"), undefined);
  assert.equal(paths.show("/app/packages/lib/a.php"), "/home/lib/a.php");
  assert.equal(paths.show("/app/packages/library/a.php"), "packages/library/a.php");
  assert.equal(paths.resolve("../lib/a.php"), "/app/packages/lib/a.php");
  assert.equal(paths.show("phar:///app/tool.phar/a.php"), "phar://tool.phar/a.php");
});

Deno.test("project code lies under a mapped root and outside any vendor folder", () => {
  const paths = mapOf("/home/vendor/shop", ["/home/vendor/shop", "/app"]);
  const verdicts = [
    "/app/src/a.php",
    "/app/vendors/a.php",
    "/app/vendor/a.php",
    "/app/sub/vendor/a.php",
    "/usr/share/php/a.php",
    "dbgp://1",
    "/app/var/cache/prod/Container.php",
  ];
  assert.deepEqual(verdicts.map((path) => paths.isProjectCode(path)), [
    true,
    true,
    false,
    false,
    false,
    false,
    false,
  ]);
});

Deno.test("a Windows engine's URIs keep their drive", () => {
  assert.equal(uriFromPath("C:/my shop/a.php"), "file:///C:/my%20shop/a.php");
  assert.equal(pathFromUri("file:///c:/my%20shop/a+b.php"), "C:/my shop/a+b.php");
});
