import assert from "node:assert/strict";
import { Failure } from "../../src/failure.ts";
import { FunctionIndex, parseFunctionName } from "../../src/project/functions/functions.ts";
import { inProject, stopsOf } from "./php-engine.ts";

const PROJECT = {
  "vendor/acme/Model.php": String.raw`<?php namespace Acme;
    class Model { function save() { return 'Model::save'; } }`,
  "vendor/acme/misc.php": String.raw`<?php namespace Acme;
    class Record extends Model {}
    function helper() { return 'helper'; }`,
  "vendor/symfony/polyfill-php80/bootstrap.php": "<?php function str_contains() {}",
  "node_modules/x/Base.php": "<?php namespace Other; class Base { function total() {} }",
  "src/Base.php": String.raw`<?php namespace App;
    interface Priced { function price(); }
    interface Unused { function never(); }
    trait Logs {
      function log() { return 'Logs::log'; }
      static function boot() { return 'Logs::boot'; }
    }
    trait Quiet { function log() { return 'Quiet::log'; } }
    trait Nested { use Logs; }
    abstract class Base {
      abstract function kind();
      function total() { return 'Base::total'; }
      static function make() { return 'Base::make'; }
      function price() { return 'Base::price'; }
    }
    function slugify() { return 'slugify'; }`,
  "src/Shop.php": String.raw`<?php namespace App\Shop;
    use App\{Base as Root, Priced, Nested};
    use App as Top;
    class Cart extends Root implements Priced {
      use Nested { log as note; }
      function kind() { return 'Cart::kind'; }
    }
    class Gift extends Cart {
      function total() { return 'Gift::total' . parent::total(); }
    }
    class Order extends \Acme\Record {
      use Top\Logs, Top\Quiet { Top\Quiet::log insteadof Top\Logs; }
    }
    class Bag extends \ArrayObject {}
    function anonymous() {
      return new class extends Root implements Priced {
        function kind() { return 'anonymous::kind'; }
        function price() { return 'anonymous::price'; }
      };
    }`,
  "main.php": String.raw`<?php namespace App\Shop;
    foreach (['vendor/acme/Model', 'vendor/acme/misc', 'src/Base', 'src/Shop'] as $file) {
      require __DIR__ . "/$file.php";
    }
    foreach ([new Cart, new Gift, anonymous()] as $it) {
      $it->total(); $it->kind(); $it->price(); $it::make();
    }
    (new Gift)->log(); (new Cart)->note(); Gift::boot(); Order::boot();
    (new Order)->log(); (new Order)->save(); (new \Acme\Record)->save();
    \App\slugify(); \Acme\helper(); (new Bag)->count();`,
};

Deno.test("a function's name is accepted as developers spell it", () => {
  const spellings = ["\\App\\Cart->total", "App\\Cart::total()", " App\\\\Cart::total(...) "];
  for (const spelling of spellings) {
    assert.deepEqual(parseFunctionName(spelling), { className: "App\\Cart", name: "total" });
  }
  assert.deepEqual(parseFunctionName("\\App\\größe"), { name: "App\\größe" });
  for (const wrong of ["", "src/Cart.php:4", "Cart::", "$cart->total", "a b", "A::b::c", "f\0"]) {
    assert.throws(() => parseFunctionName(wrong), Failure, wrong);
  }
});

const CALLS: [spelling: string, display: string, bodies: string[]][] = [
  ["base::TOTAL", "App\\Base::total", ["Base::total", "Base::total", "Base::total"]],
  ["Shop\\Cart->total()", "App\\Shop\\Cart::total", ["Base::total", "Base::total"]],
  ["Gift::total", "App\\Shop\\Gift::total", ["Gift::total"]],
  ["Gift::make", "App\\Shop\\Gift::make", ["Base::make", "Base::make", "Base::make"]],
  ["Base::kind", "App\\Base::kind", ["Cart::kind", "Cart::kind", "anonymous::kind"]],
  ["Priced::price", "App\\Priced::price", ["Base::price", "Base::price", "anonymous::price"]],
  ["Logs::log", "App\\Logs::log", ["Logs::log", "Logs::log"]],
  ["Logs::boot", "App\\Logs::boot", ["Logs::boot", "Logs::boot"]],
  ["Cart::note", "App\\Shop\\Cart::note", ["Logs::log"]],
  ["Order::log", "App\\Shop\\Order::log", ["Quiet::log"]],
  ["Order::save", "App\\Shop\\Order::save", ["Model::save"]],
  ["Model::save", "Acme\\Model::save", ["Model::save", "Model::save"]],
  ["Record::save", "Acme\\Record::save", ["Model::save", "Model::save"]],
  ["SLUGIFY", "App\\slugify", ["slugify"]],
  ["helper", "Acme\\helper", ["helper"]],
];

Deno.test("the engine stops in exactly the bodies meant", async (test) => {
  await inProject(PROJECT, async (root) => {
    const index = new FunctionIndex([root]);
    for (const [spelling, display, bodies] of CALLS) {
      await test.step(spelling, async () => {
        const resolved = await index.resolve(spelling);
        assert.deepEqual([resolved.display, resolved.problem], [display, undefined]);
        const breakpoints = resolved.engineNames.map((name) => ({ type: "call", name }));
        const entered = (await stopsOf(`${root}/main.php`, breakpoints))
          .filter(({ file, line }) =>
            resolved.declarations.some((span) =>
              span.hostFile === file && span.line <= line && line <= span.endLine
            )
          )
          .map(({ file, line }) => PROJECT[file.slice(root.length + 1)].split("\n")[line - 1])
          .map((source) => /'(.*)'/.exec(source)[1]);
        assert.deepEqual(entered, bodies);
      });
    }
  });
});

Deno.test("a built-in method is caught through the project's subclasses", async () => {
  await inProject(PROJECT, async (root) => {
    const index = new FunctionIndex([root]);
    const { engineNames, declarations } = await index.resolve("ArrayObject::count");
    assert.deepEqual(engineNames, ["ArrayObject::count", "App\\Shop\\Bag::count"]);
    assert.deepEqual(declarations, []);
    const breakpoints = engineNames.map((name) => ({ type: "call", name }));
    assert.equal((await stopsOf(`${root}/main.php`, breakpoints)).length, 1);
    assert.deepEqual((await index.resolve("str_contains")).declarations, []);
  });
});

Deno.test("an anonymous class is named after its file in the container", async () => {
  await inProject(PROJECT, async (root) => {
    const index = new FunctionIndex([root], (file) => file.replace(root, "/app"));
    const { engineNames } = await index.resolve("Base::kind");
    assert.ok(engineNames.includes("{anonymous-class:/app/src/Shop.php:16-19}::kind"));
  });
});

Deno.test("what is not found is explained, with the name most likely meant", async () => {
  await inProject(PROJECT, async (root) => {
    const index = new FunctionIndex([root]);
    const problems = {
      "Cart::totl": "App\\Shop\\Cart has no method totl; did you mean total?",
      "App\\Crat::total": "no class App\\Crat in the project; did you mean App\\Shop\\Cart?",
      "App\\Gift::total": "no class App\\Gift in the project; did you mean App\\Shop\\Gift?",
      "\\Gift::total": "no class Gift in the project; did you mean App\\Shop\\Gift?",
      "Bag::count": "App\\Shop\\Bag has no method count, unless it has it from ArrayObject",
      "slugfy": "no function slugfy in the project; did you mean App\\slugify?",
      "make": "no function make in the project; did you mean App\\Base::make?",
      "Unused::never": "no class in the project implements or uses App\\Unused::never",
    };
    for (const [spelling, problem] of Object.entries(problems)) {
      assert.equal((await index.resolve(spelling)).problem, problem);
    }
    assert.deepEqual((await index.resolve("Cart::totl")).engineNames, [
      "App\\Shop\\Cart::totl",
      "App\\Shop\\Gift::totl",
    ]);
  });
});

Deno.test("a short name with several meanings is refused, and they are listed", async () => {
  const source = String.raw`<?php
    namespace A { class Cart { function total() {} function only() {} } }
    namespace B { class Cart { function total() {} } }`;
  await inProject({ "a.php": source }, async (root) => {
    const index = new FunctionIndex([root]);
    await assert.rejects(
      index.resolve("Cart::total"),
      (error) => error instanceof Failure && /A\\Cart::total, B\\Cart::total/.test(error.message),
    );
    assert.equal((await index.resolve("Cart::only")).display, "A\\Cart::only");
  });
});

Deno.test("edited, new and deleted files count at the next look", async () => {
  await inProject({ "a.php": "<?php class A { function m() {} }" }, async (root) => {
    const index = new FunctionIndex([root]);
    assert.deepEqual((await index.resolve("A::m")).engineNames, ["A::m"]);
    await Deno.writeTextFile(`${root}/a.php`, "<?php class A {\nfunction m() {} }");
    await Deno.writeTextFile(`${root}/b.php`, "<?php class B extends A {}");
    const { engineNames, declarations } = await index.resolve("A::m");
    assert.deepEqual(engineNames, ["A::m", "B::m"]);
    assert.deepEqual(declarations, [{ hostFile: `${root}/a.php`, line: 2, endLine: 2 }]);
    await Deno.remove(`${root}/b.php`);
    assert.deepEqual((await index.resolve("A::m")).engineNames, ["A::m"]);
  });
});

Deno.test("broken files, cycles, missing folders and links out do no harm", async () => {
  const files = {
    "in/a.php": "<?php class A extends B { function m() { $a = 1 |> f(...); } }",
    "in/b.php": "<?php class B extends A {}",
    "out/c.php": "<?php class C extends A {}",
  };
  await inProject(files, async (root) => {
    await Deno.symlink(`${root}/out`, `${root}/in/folder`);
    await Deno.symlink(`${root}/out/c.php`, `${root}/in/c.php`);
    const index = new FunctionIndex([`${root}/in`, `${root}/gone`]);
    assert.deepEqual((await index.resolve("A::m")).engineNames, ["A::m", "B::m"]);
  });
});

Deno.test("a search for a function ends with the caller's wait, and can be made again", () =>
  inProject(PROJECT, async (root) => {
    const index = new FunctionIndex([root]);
    const cancelling = new AbortController();
    const cancelled = index.resolve("helper", { timeoutMs: 60_000, signal: cancelling.signal });
    cancelling.abort();
    await assert.rejects(cancelled, /Cannot search the project for helper: the call was cancelled/);
    assert.equal((await index.resolve("helper")).display, "Acme\\helper");
  }));
