import assert from "node:assert/strict";
import { pitfallsInSql } from "../../src/php/sql-pitfalls.ts";

const CASES = {
  "select * from a where id not in (select `b`.`a_id` from b)": "notInSubquery a_id",
  "select * from a where id NOT IN (SELECT DISTINCT a_id FROM b)": "notInSubquery a_id",
  "select * from a where id not in (select a_id from b where b.a_id is not null)": "",
  "select * from a where b_id not in (select id from b)": "",
  "select * from a where id not in (select coalesce(a_id, 0) from b)": "",
  "select * from a where id not in (1, 2)": "",
  "select * from a order by `a`.`day` asc, `a`.`day` desc limit 1": "orderedTwice day desc",
  "select * from a order by day desc, id, day": "orderedTwice day asc",
  "select * from a order by day, day asc": "",
  "select * from a join b on b.id = a.b order by a.day, b.day desc": "",
  "select * from a left join bookings b on b.a = a.id where b.state = 'paid'":
    "testedLeftJoin bookings state",
  "select * from a LEFT OUTER JOIN b ON b.a = a.id WHERE (b.id IS NULL OR b.n > 1) GROUP BY a.id":
    "testedLeftJoin b n",
  "select * from a left join b on b.a = a.id where (b.id is null or b.n > 1)": "",
  "select * from a left join b on b.a = a.id where coalesce(b.n, 0) = 0": "",
  "select * from a left join b on b.a = a.id where (a.name like 'x' or b.name like 'x')": "",
  "select * from a left join b on b.a = a.id where a.name like 'x' or b.name like 'x'": "",
  "select * from a where case when x > 1 and y = 2 then 1 else 0 end = 1 or id = 3": "",
  "select * from a where id not in (select a_id from b where a_id > 0)": "",
  "select * from a left join b on b.a = a.id and b.n > 1 where b.id is null": "",
  "select * from a left join b on b.a = a.id join c on c.a = a.id where c.n = 1": "",
  "select * from a where shop = 1 and x = 2 or a.y = 3": "bareOr y",
  "select * from a where shop = 1 and (x = 2 or y = 3)": "",
  "select * from a where x between 1 and 2 or y = 3": "",
  "select * from a where x = 'this and that or so'": "",
  "select * from a where paid_at between '2027-01-01' and '2027-01-31'":
    "endsAtMidnight paid_at 2027-01-31",
  "select * from a where a.paidAt <= '2027-01-31 00:00:00'": "endsAtMidnight paidAt 2027-01-31",
  "select * from a where paid_at <= '2027-01-31 23:59:59'": "",
  "select * from a where date(paid_at) <= '2027-01-31'": "",
  "select * from a where paid_on <= '2027-01-31'": "",
  "select sum(p.n) from a join payments p on p.a = a.id left join notes n on a.id = n.a":
    "multipliedRows payments,notes",
  "select count(distinct p.id) from a join p on p.a = a.id join n on n.a = a.id": "",
  "select sum(a.n) from a join b on b.id = a.b join c on c.id = a.c": "",
};

const found = (sql, values = []) =>
  pitfallsInSql(sql, values).map((pitfall) => Object.values(pitfall).join(" ")).join("; ");

Deno.test("pitfallsInSql finds each form, and not its sound neighbours", () => {
  for (const [sql, expected] of Object.entries(CASES)) assert.equal(found(sql), expected, sql);
});

Deno.test("pitfallsInSql reads a bound value in its placeholder's place", () => {
  const sql = "select * from a where paid_at between ? and ?";
  assert.equal(found(sql, ["'2027-01-01'", "'2027-01-31'"]), "endsAtMidnight paid_at 2027-01-31");
  assert.equal(found(sql, ["'2027-01-01'", "'2027-01-31 23:59:59'"]), "");
});
