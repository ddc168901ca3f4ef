import assert from "node:assert/strict";
import {
  credentialsIn,
  withoutCredentials,
} from "../../src/debugger/collectors/effects/credentials.ts";

Deno.test("a command line's credentials are masked in each usual form", () => {
  const lines = [
    "mysqldump -u root -pSECRET shop",
    "curl -s -u bob:SECRET -H 'X-Api-Key: SECRET' -H 'Accept: text' https://a.test/?b=1&token=SECRET",
    "curl 'http://a.test/?auth[token]=SECRET&auth[user]=bob&user%5Bpassword%5D=SECRET&auth%5Buser%5D=bob'",
    "deploy --password SECRET --token-file key.txt --auth --quiet",
    "PGPASSWORD=SECRET psql 'postgres://app:SECRET@db/shop'",
  ];
  for (const line of lines) {
    assert.equal(withoutCredentials(line), line.replaceAll("SECRET", "[masked]"));
    assert.deepEqual(new Set(credentialsIn(line)), new Set(["SECRET"]));
  }
  const plain = "mkdir -p cache && ssh -p22 host && sort -u a:b";
  assert.equal(withoutCredentials(plain), plain);
});
