import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { Capture, HEAD_BYTES, TAIL_BYTES } from "../../src/host/capture.ts";
import { bytesOf } from "./support.ts";

function captured(...chunks: Uint8Array[]): Capture {
  const capture = new Capture();
  chunks.forEach((chunk) => capture.write(chunk));
  return capture;
}

Deno.test("characters survive any split, and invalid bytes are spelled out", () => {
  const bytes = [...bytesOf("\uFEFFé😀"), 0xFF, 0xC3, 0x28, 0xED, 0xA0, 0x80, 0xE2, 0x82];
  const capture = captured(...bytes.map((byte) => Uint8Array.of(byte)));
  assert.equal(capture.text(), "\uFEFFé😀\\xFF\\xC3(\\xED\\xA0\\x80\\xE2\\x82");
  assert.equal(captured().text(), "");
});

Deno.test("the text of any bytes gives those bytes back", () =>
  fc.assert(
    fc.property(fc.uint8Array({ min: 0x7E, maxLength: 60, size: "max" }), (bytes) => {
      const parts = captured(bytes).text().split(/\\x(..)/);
      const back = parts.map((part, index) => Buffer.from(part, index % 2 ? "hex" : "utf8"));
      assert.deepEqual([...Buffer.concat(back)], [...bytes]);
    }),
    { seed: 1, numRuns: 2000 },
  ));

Deno.test("a long stream keeps its start and end, however it is split", () => {
  const text = Array.from({ length: 800_000 }, (_, index) => index).join(",");
  const bytes = bytesOf(text);
  const kept = HEAD_BYTES + TAIL_BYTES;
  for (const total of [HEAD_BYTES, kept, kept + 1, bytes.length]) {
    for (const size of [4099, TAIL_BYTES, TAIL_BYTES + 1, total]) {
      const capture = new Capture();
      for (let at = 0; at < total; at += size) {
        capture.write(bytes.subarray(at, Math.min(total, at + size)));
      }
      const dropped = Math.max(0, total - kept);
      const gap = dropped ? `…[${dropped} bytes dropped]…` : "";
      assert.deepEqual([capture.total, capture.dropped], [total, dropped]);
      const expected = text.slice(0, HEAD_BYTES) + gap + text.slice(HEAD_BYTES + dropped, total);
      assert.ok(capture.text() === expected, `${total} bytes in chunks of ${size}`);
    }
  }
});

Deno.test("a gigabyte leaves memory flat", () => {
  const chunk = new Uint8Array(65536).fill(0x61);
  const capture = new Capture();
  const before = Deno.memoryUsage().rss;
  while (capture.total < 2 ** 30) capture.write(chunk);
  assert.ok(Deno.memoryUsage().rss - before < 100e6);
  assert.equal(capture.dropped, 2 ** 30 - HEAD_BYTES - TAIL_BYTES);
});

Deno.test("a glance gives both ends, wherever the end lies", () => {
  for (
    const total of [8, 20, HEAD_BYTES + 2, HEAD_BYTES + TAIL_BYTES, HEAD_BYTES + TAIL_BYTES + 2]
  ) {
    const capture = new Capture();
    capture.write(new TextEncoder().encode(`abcd${"-".repeat(total - 8)}wxyz`));
    assert.equal(capture.ends(4), total === 8 ? "abcdwxyz" : "abcd…wxyz");
  }
});
