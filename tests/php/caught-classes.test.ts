import assert from "node:assert/strict";
import { classesCaughtAt } from "../../src/php/source/caught-classes.ts";
import { parse } from "../../src/php/source/parse.ts";

Deno.test("a catch's names resolve as in PHP, and `namespace\\Name` ignores imports", async () => {
  const syntax = await parse(String.raw`<?php
namespace App\Billing;
use Vendor\Refused, Vendor\Http as Web;
try {
    pay();
} catch (namespace\Refused | Refused | \Refused | web\Timeout | namespace\Web\Timeout | Late $e) {}`);
  assert.deepEqual(classesCaughtAt(syntax, 5, false), [
    "App\\Billing\\Refused",
    "Vendor\\Refused",
    "Refused",
    "Vendor\\Http\\Timeout",
    "App\\Billing\\Web\\Timeout",
    "App\\Billing\\Late",
  ]);
});
