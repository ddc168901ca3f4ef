import assert from "node:assert/strict";
import { findIn } from "../../src/format/body/find.ts";

Deno.test("a form lists what a browser would send for each field, but no password", () => {
  const page = `<form method=post><input type=hidden name=nonce value=abc>
    <input name=house value="14 &amp; a"><input name=city><input type=password name=pin value=77>
    <select name=land><option value=be>B<option value=de selected>D</select>
    <input type=radio name=plan value=a><input type=radio name=plan value=b checked>
    <input type=checkbox name=news><textarea name=note>Ring twice</textarea></form>`;
  assert.equal(
    findIn(page, "<form", { name: "body", isPage: true }),
    `1 match in body:
form POST (to this page)
  hidden: {"nonce":"abc"}
  other fields: house="14 & a", city, pin, land="de", plan="b", news, note="Ring twice"`,
  );
});
