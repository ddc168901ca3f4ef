import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { REPOSITORY } from "../support/xdbg.ts";

const SOURCE = `${REPOSITORY}/src`;
const DECLARATIONS = [
  "TSInterfaceDeclaration",
  "TSTypeAliasDeclaration",
  "TSEnumDeclaration",
  "ClassDeclaration",
];

function typesIn(name, code) {
  const names = [];
  const visitors = DECLARATIONS.map((kind) => [kind, ({ id }) => void names.push(id.name)]);
  const rules = { collect: { create: () => Object.fromEntries(visitors) } };
  Deno.lint.runPlugin({ name: "types", rules }, name, code);
  return names;
}

Deno.test("each kind of type is found", () => {
  const code = "export interface A {} type B = 1; enum C {} class D {} import type { E } from 'e';";
  assert.deepEqual(typesIn("sample.ts", code), ["A", "B", "C", "D"]);
});

Deno.test("no two types share a name", () => {
  const declared = readdirSync(SOURCE, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) =>
      typesIn(file, Deno.readTextFileSync(`${SOURCE}/${file}`)).map((name) => ({ name, file }))
    );
  const shared = [...Map.groupBy(declared, ({ name }) => name)]
    .filter(([, uses]) => uses.length > 1)
    .map(([name, uses]) => `${name}: ${uses.map(({ file }) => file).join(", ")}`);
  assert.deepEqual(shared, []);
});
