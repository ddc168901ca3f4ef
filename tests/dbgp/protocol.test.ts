import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { toBytes, toText } from "../../src/bytes.ts";
import { Engine } from "../../src/dbgp/engine.ts";
import { PacketSplitter } from "../../src/dbgp/framing.ts";
import { parseStringLiteral, stringLiteral } from "../../src/php/literal.ts";
import { toPhp } from "../../src/php/snippet.ts";

const SEEDED = { seed: 9003, numRuns: 200 };
const anyBytes = fc.uint8Array({ maxLength: 60 }).map((bytes) =>
  Buffer.from(bytes).toString("latin1")
);
const awkward = fc.array(fc.constantFrom(..."\"'\\ ${}-aié€\n`]>", " -i ", " -- ", "]]>"), {
  minLength: 1,
  maxLength: 12,
}).map((parts) => parts.join(""));
const SHAPE = { depth: 1, children: 500, bytes: 1000 };

Deno.test("framing survives any split of the stream", () => {
  fc.assert(
    fc.property(fc.array(anyBytes), fc.array(fc.nat(40), { minLength: 1 }), (packets, sizes) => {
      const stream = Buffer.from(
        packets.map((packet) => `${packet.length}\0${packet}\0`).join(""),
        "latin1",
      );
      const splitter = new PacketSplitter();
      const received = [];
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        const chunk = Uint8Array.from(stream.subarray(at, at += 1 + sizes[turn % sizes.length]));
        received.push(...splitter.push(chunk));
        chunk.fill(0);
      }
      assert.deepEqual(received, packets);
    }),
    SEEDED,
  );
});

Deno.test("text and literals round-trip", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => toText(toBytes(text)) === text),
    SEEDED,
  );
  fc.assert(
    fc.property(
      fc.oneof(anyBytes, awkward.map(toBytes)),
      (bytes) => parseStringLiteral(stringLiteral(bytes)) === bytes,
    ),
    SEEDED,
  );
  assert.equal(stringLiteral("caf\xC3\xA9 \xFF \xC3"), '"café \\xFF \\xC3"');
});

async function withEngine(code, work) {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const env = {
    XDEBUG_MODE: "debug",
    XDEBUG_SESSION: "1",
    XDEBUG_CONFIG: `client_host=127.0.0.1 client_port=${listener.addr.port}`,
  };
  const script = await Deno.makeTempFile();
  await Deno.writeTextFile(script, `<?php ${code} xdebug_break(); $end = 1;`);
  const php = new Deno.Command("php", { args: [script], env }).spawn();
  const packets = [];
  const engine = await Engine.greet(await listener.accept(), (line) => packets.push(line));
  try {
    engine.setFeature("extended_properties", 1);
    await engine.resume("run");
    await work(engine, packets);
  } finally {
    await engine.leave("detach");
    await Promise.all([engine.closed, php.status, Deno.remove(script)]);
  }
}

Deno.test("any text stays text in generated PHP and in a DBGp argument", () =>
  withEngine("", async (engine) => {
    await fc.assert(
      fc.asyncProperty(fc.oneof(anyBytes, awkward.map(toBytes)), async (bytes) => {
        assert.equal(
          (await engine.evaluate(`eval(${toPhp(`return ${stringLiteral(bytes)};`)})`)).bytes,
          bytes,
        );
      }),
      SEEDED,
    );
    await fc.assert(
      fc.asyncProperty(awkward, async (text) => {
        // The engine evaluates the name of a property_set, so this shows that the name arrived whole.
        assert.ok(await engine.assign(`$seen[${toPhp(text)}]`, "1", 0));
        assert.equal(
          (await engine.evaluate("(string) array_key_last([$seen, $seen = []][0])")).bytes,
          toBytes(text),
        );
      }),
      SEEDED,
    );
  }));

Deno.test("a pipeline of more than the engine's buffer is answered in order", () =>
  withEngine("", async (engine) => {
    const padding = " ".repeat(1000);
    const answers = await Promise.all(
      Array.from({ length: 300 }, (_, index) => engine.evaluate(`${index}${padding}`)),
    );
    assert.deepEqual(answers.map(({ text }) => Number(text)), [...answers.keys()]);
  }));

Deno.test("non-ASCII names, control bytes and anonymous classes parse", () =>
  withEngine('$größe = ["\\x01<&\\0" => new class {}];', async (engine) => {
    const value = await engine.evaluate("$größe", SHAPE);
    assert.deepEqual(value.entries, [{
      name: "\x01<&\0",
      value: { kind: "object", className: "class@anonymous", size: 0, entries: [] },
    }]);
  }));
