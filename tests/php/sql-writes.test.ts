import assert from "node:assert/strict";
import { writesIn } from "../../src/php/sql-writes.ts";

const CASES = {
  "select * from a for update": "",
  "insert into `orders` (`id`) values (1), (2)": "INSERT orders",
  "INSERT IGNORE INTO shop.orders SET id = 1": "INSERT shop.orders",
  "insert or replace into t(a) select a from b": "INSERT t",
  'REPLACE INTO "cache" VALUES (?)': "REPLACE cache",
  "/* job */ update `users` set `users`.`name` = 'a;b', age = 2 where id = 1": "UPDATE users",
  "UPDATE orders o JOIN stock AS s ON s.id = o.sku SET s.count = s.count - 1": "UPDATE stock",
  "update a, b set a.x = (select 1, 2), b.y = 2 where a.id = b.id": "UPDATE a b",
  "update a left join b on a.id = b.id set x = 1": "UPDATE a b",
  "update a set x = b.x from b where a.id = b.id": "UPDATE a",
  "delete from `rows` where id in (select id from b)": "DELETE rows",
  "DELETE m FROM posts p JOIN meta m ON m.post = p.id WHERE p.old = 1": "DELETE meta",
  "delete p.*, m.* from posts p, meta m": "DELETE posts meta",
  "begin; update a set x = 1; delete from b; rollback;": "UPDATE a, DELETE b, ROLLBACK",
};

Deno.test("writesIn names each statement's verb, and the tables that it changes", () => {
  for (const [sql, expected] of Object.entries(CASES)) {
    const found = writesIn(sql).map(({ verb, tables }) => [verb, ...tables].join(" "));
    assert.equal(found.join(", "), expected, sql);
  }
  const [update] = writesIn("update t set `t`.`a` = if(b = 1, 2, 3), c = ? where d = 1, e");
  assert.deepEqual(update.columns, ["a", "c"]);
});
