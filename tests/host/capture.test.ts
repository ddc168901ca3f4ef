import assert from "node:assert/strict";
import { Capture, HEAD_BYTES, TAIL_BYTES } from "../../src/host/capture.ts";
import { bytesOf } from "./support.ts";

function captured(...chunks: Uint8Array[]): Capture {
  const capture = new Capture();
  chunks.forEach((chunk) => capture.write(chunk));
  return capture;
}

Deno.test("characters survive any split, and invalid bytes are marked", () => {
  const bytes = [...bytesOf("\uFEFFé😀"), 0xFF, 0xC3, 0x28, 0xED, 0xA0, 0x80, 0xE2, 0x82];
  const capture = captured(...bytes.map((byte) => Uint8Array.of(byte)));
  assert.equal(capture.text(), "\uFEFFé😀\uFFFD\uFFFD(\uFFFD\uFFFD\uFFFD\uFFFD");
  assert.equal(captured().text(), "");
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
