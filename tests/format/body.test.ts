import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { formatBody } from "../../src/format/body/body.ts";
import { reads } from "./plain-data.ts";

const show = (text, contentType, rest) =>
  formatBody({ text, total: text.length, ...rest }, { status: 200, contentType, budget: 2000 });
const page = (body) => show(`<html><title>Shop</title><body>${body}</body></html>`, "text/html");
const json = (text, rest) => show(text, "application/json", rest);
const many = (length, item) => Array.from({ length }, (_, index) => item(index + 1));

const SEARCH = '<form action="/search"><input name=q></form>';
const ARTICLE = `<p>${"Mugs are fired twice. ".repeat(12)}</p>`;

Deno.test("a page with a password field names that form", () => {
  reads(
    page(`<header>Free delivery${SEARCH}</header><form method=post action=/login>
      <input type=hidden name=_token value=abc><input name=email value=ann>
      <input type=PASSWORD name=password value=secret><button name=go>Log in</button></form>`),
    `
page: Shop (320 bytes of HTML: output)
form POST /login: email, password; hidden: _token (output with find "<form")
text: Free delivery | Log in`,
  );
});

Deno.test("a page's text keeps repeated and empty cells", () => {
  const table = "<table><tr><td>Pen<td>5<td>5<tr><td>Ink<td> <td><img></table>";
  assert.match(
    page(`${table}<ul>${"<li>Shipping fee".repeat(2)}</ul>`),
    /^text: Pen \| 5 \| 5 \| Ink \| \(empty\) \| Shipping fee \(×2\)$/m,
  );
});

Deno.test("struck and raised numbers stay apart, and what is not shown stays out", () => {
  const body = `<p>Was <del>19</del><ins>9</ins> for 10<sup>2</sup> m<sup>2</sup>
    <p style="visibility: hidden">Hidden<dialog>Closed</dialog><p><dialog open>Open</dialog>`;
  assert.match(page(body), /^text: Was ~~19~~ 9 for 10\^2 m2 \| Open$/m);
});

Deno.test("a rerun with the same text names the field or link that changed", () => {
  const html = (qty, link, token) =>
    `<html><body><a href=${link}>Go</a><form><input name=qty value=${qty}><input type=hidden name=t value=${token}>`;
  const after = (text) =>
    show(text, "text/html", { earlier: { status: 200, isSame: false, text: html(1, "/a", 1) } });
  assert.match(after(html(9, "/b", 2)), /visible text, but "qty=1 \| \/a" → "qty=9 \| \/b"$/);
  assert.match(after(html(1, "/a", 2)), /visible text, in other markup$/);
});

Deno.test("an unseen start is told where it breaks the body", () => {
  assert.match(json('\uFEFF{"ok":true}'), /begins with a byte-order mark/);
  assert.match(show(`\n\x89PNG${"\0".repeat(300)}`, "image/png"), /begins with white space/);
  assert.match(show('\n<?xml version="1.0"?><a/>', "text/xml"), /begins with white space/);
  assert.doesNotMatch(show("\uFEFFa;b", "text/csv") + json('\n{"ok":true}'), /begins/);
});

Deno.test("a page with little but a form names its largest", () => {
  const fields = many(12, (n) => `<input name=f${n}>`).join("");
  reads(
    page(
      `<main><h1>Account</h1>${SEARCH}<form method=post enctype=multipart/form-data>${fields}</form></main>
      <footer>${ARTICLE}</footer>`,
    ),
    `
page: Shop (649 bytes of HTML: output)
form POST (to this page) (multipart): f1, f2, f3, f4, f5, f6, f7, f8, 4 more
text: Account`,
  );
});

Deno.test("a form that is not the point of its page is not named", () => {
  for (
    const body of [
      `<main>${ARTICLE}<form><textarea name=comment></textarea></form></main>`,
      "<main>A mug<form class=comment-form><textarea name=comment></textarea></form></main>",
      `<header>${SEARCH}</header><p>Sold out</p>`,
      `${SEARCH}<main>Sold out</main>`,
      "<p>Hello</p><form action=/logout><input type=hidden name=_token><button name=go>Go</button></form>",
      "<p>Hello</p><div hidden><form><input type=password name=pin></form></div>",
    ]
  ) assert.doesNotMatch(page(body), /^form/m, body);
});

const order = (id) => ({
  id,
  status: "paid",
  lines: many(3, (n) => ({ sku: `MUG-${n}`, qty: n })),
  note: null,
});

Deno.test("long JSON is its first items, with what follows the list", () => {
  const text = JSON.stringify({ data: many(200, order), meta: { total: 200, page: 1 } }, null, 4);
  reads(
    json(text),
    `
{"data":[{"id":1,"status":"paid","lines":[{"sku":"MUG-1","qty":1},{"sku":"MUG-2","qty":2},{"sku":"MUG-3","qty":3}],"note":null},{"id":2,"status":"paid","lines":[{"sku":"MUG-1","qty":1},{"sku":"MUG-2","qty":2},{"sku":"MUG-3","qty":3}],"note":null},{"id":3,"status":"paid","lines":[{"sku":"MUG-1","qty":1},{"sku":"MUG-2","qty":2},{"sku":"MUG-3","qty":3}],"note":null},…197 more items],"meta":{"total":200,"page":1}}
(88 KB of JSON, shortened: output has the whole)`,
  );
});

Deno.test("long JSON keeps the order of its keys and the spelling of its numbers", () => {
  const rows = many(
    60,
    (n) => `"${100 - n}":{"id":9007199254740993,"price":1.50,"to":"K\\u00f6ln"}`,
  );
  reads(
    json(`{${rows}}`),
    `
{"99":{"id":9007199254740993,"price":1.50,"to":"Köln"},"98":{"id":9007199254740993,"price":1.50,"to":"Köln"},"97":{"id":9007199254740993,"price":1.50,"to":"Köln"},"96":{"id":9007199254740993,"price":1.50,"to":"Köln"},"95":{"id":9007199254740993,"price":1.50,"to":"Köln"},…55 more keys}
(4 KB of JSON, shortened: output has the whole)`,
  );
});

Deno.test("a rerun shows where long JSON first differs", () => {
  const earlier = { status: 200, isSame: false, text: JSON.stringify(many(400, (n) => n)) };
  reads(
    json(earlier.text.replace(",250,", ",0,"), { earlier }),
    `
[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,…380 more items]
(1491 bytes of JSON, shortened: output has the whole)
since the last run, first: "…245,246,247,248,249,250,251,252,253,254,255,256,257,258,259,… (+564 chars)" → "…245,246,247,248,249,0,251,252,253,254,255,256,257,258,259,26… (+562 chars)"`,
  );
});

Deno.test("long JSON of any shape costs about 250 tokens at most", () => {
  const hash = (n) => createHash("sha256").update(`${n}`).digest("base64");
  const keyed = (length, item) => Object.fromEntries(many(length, (n) => [`field_${n}`, item(n)]));
  for (
    const data of [
      many(500, (n) => keyed(40, () => hash(n))),
      keyed(500, (n) => n * 1234.567),
      keyed(30, () => keyed(30, () => many(9, order))),
      many(50, () => ({ text: "注文は発送されました。".repeat(40) })),
      { html: ARTICLE.repeat(50) },
      { [hash(1).repeat(99)]: 1 },
      many(700, () => 0).reduce((inner) => [inner], []),
    ]
  ) {
    const shown = json(JSON.stringify(data));
    assert.match(shown, /output has the whole\)$/);
    assert.ok(encode(shown).length <= 270, `${encode(shown).length} tokens: ${shown}`);
  }
});

Deno.test("short JSON loses only its indentation, and JSON that a warning has broken nothing", () => {
  const short = JSON.stringify(many(3, order), null, 2);
  const broken = `${JSON.stringify(many(12, order))}\nWarning: Undefined variable $x`;
  assert.equal(json(short), JSON.stringify(JSON.parse(short)));
  assert.equal(json(broken), broken);
  assert.equal(json('{\n "a b": 1.50,\n "c": "\\" \\u00eb"\n}'), '{"a b":1.50,"c":"\\" \\u00eb"}');
});

Deno.test("what a class hides is no message and no text, unless a wide screen shows it", () => {
  const text = page(`<div class="alert alert-danger d-none">Payment failed</div>
    <div class="hidden">Help</div><div class="hidden md:flex">Basket</div>${ARTICLE}`);
  assert.match(text, /^text: Basket \| Mugs/m);
  assert.doesNotMatch(text, /Payment|Help/);
});

Deno.test("a binary body is only its size", () => {
  const bytes = Array.from({ length: 3000 }, (_, index) => String.fromCharCode(index * 7 % 128));
  assert.equal(show(bytes.join(""), "application/pdf"), "(3 KB of binary data)");
});

Deno.test("a Livewire answer reads as its component, its news and its text", () => {
  const snapshot = JSON.stringify({
    data: {
      qty: 0,
      cart: [{ 7: [{ price: 2.5 }, { s: "arr" }] }, { s: "arr" }],
      user: [null, { class: "App\\Models\\User", key: 3, s: "mdl" }],
    },
    memo: { id: "x1", name: "shop", errors: { qty: ["Too few."] } },
    checksum: "0f",
  });
  const effects = { returns: [null], redirect: "/login", html: "<div><p>Total: 0</p></div>" };
  reads(
    json(JSON.stringify({ components: [{ snapshot, effects }], assets: [] })),
    `
Livewire component shop (397 bytes of JSON: output)
errors: {"qty":["Too few."]}
redirect: "/login"
data: {"qty":0,"cart":{"7":{"price":2.5}},"user":"User 3"}
text: Total: 0`,
  );
  const other = '{"components":[{"snapshot":"of another program"}]}';
  assert.equal(json(other), other);
});
