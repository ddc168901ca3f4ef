import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { Failure } from "../../src/failure.ts";
import { parseHeaderFile, parseHeaderLines } from "../../src/host/header-file.ts";
import { checkRequest } from "../../src/host/http.ts";
import { bytesOf, failure } from "./support.ts";

const HEADERS = [["authorization", "Bearer a:b#c"], ["Referer", "http://shop.test/é"]];
const LINES = HEADERS.map(([name, value]) => `${name}: ${value}`);
const TEXT = LINES.join("\n");
const OBJECT = Object.fromEntries(HEADERS);
const PAIRS = HEADERS.map(([name, value]) => ({ name, value }));

const FILES: Record<string, string | Uint8Array> = {
  "plain lines": TEXT,
  "CRLF and a byte-order mark": `\uFEFF${LINES.join("\r\n")}\r\n`,
  "CR alone": LINES.join("\r"),
  "comments, gaps and indentation": `# mine\n\n\t${LINES[0]}  \n  # x: y\n\u00A0${LINES[1]}\n\n`,
  "odd spacing": "authorization:Bearer a:b#c\nReferer  :\thttp://shop.test/é",
  "UTF-16LE": Buffer.from(`\uFEFF${TEXT}`, "utf16le"),
  "UTF-16BE": Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16(),
  "a request line": `POST http://shop.test:80/a?b HTTP/1.1\n${TEXT}`,
  "pseudo-headers": `:authority: shop.test\n:method: GET\n${TEXT}`,
  "Chrome's pairs of lines": `:path\n/a\n${HEADERS.flat().join("\n")}`,
  "Chrome's pairs with colons": `:path:\n/a\n${TEXT.replaceAll(": ", ":\n")}`,
  "a JSON object": `\uFEFF ${JSON.stringify(OBJECT, null, 2)}`,
  "JSON with comments": `# a\n// b\n${JSON.stringify(OBJECT).replace("}", ",}")}`,
  "JSON lines": JSON.stringify(LINES),
  "HAR's list": JSON.stringify(PAIRS),
  "Firefox's JSON": JSON.stringify({ "Request Headers (1 kB)": { headers: PAIRS } }),
};

for (const [form, file] of Object.entries(FILES)) {
  Deno.test(`a headers file is read with ${form}`, () => {
    assert.deepEqual(parseHeaderFile(typeof file === "string" ? bytesOf(file) : file), HEADERS);
  });
}

Deno.test("repeats, empty values and long numbers are kept", () => {
  const parse = (text: string) => parseHeaderFile(bytesOf(text)).map((header) => header.join("="));
  assert.deepEqual(parse('{"A": ["1", true], "A": 9007199254740993}'), [
    "A=1",
    "A=true",
    "A=9007199254740993",
  ]);
  assert.deepEqual(parse("Accept:\nA: 1\nCookie:\nA: 2"), ["Accept=", "A=1", "Cookie=", "A=2"]);
  assert.deepEqual(parse("# none\n"), []);
});

Deno.test("an error names the line and none of its text", () => {
  const cases = {
    "A: b\n\nBearer SECRET": 3,
    "Bearer SECRET: x": 1,
    "A: b\nB: SECRET\x01": 2,
    "SECRET1\nSECRET2": 1,
    "Accept\nx\nSECRET": 1,
    "A: b\nReferer:\nhttps://SECRET": 3,
    '{\n"A": SECRET}': 2,
    '{\n\n"A": {"SECRET": 1}}': 3,
    '{"A": "SECRET\\r\\nB: c"}': 1,
    '[\n"SECRET"]': 2,
    ["[".repeat(100_000)]: 1,
  };
  for (const [text, line] of Object.entries(cases)) {
    const expected = new RegExp(`^(?!.*SECRET)Cannot read the headers file: line ${line} `);
    assert.throws(() => parseHeaderFile(bytesOf(text)), failure(expected));
  }
});

Deno.test("inline headers are one to an entry", () => {
  assert.deepEqual(parseHeaderLines(LINES), HEADERS);
  assert.throws(() => parseHeaderLines(["A: b", "C: d\r\nE: f"]), failure(/line 2 .*line break/));
});

Deno.test("any file gives headers that can be sent, or a clear error", () => {
  const pieces = [...'{}[]",: \t\n\r#\\\0é', "SECRET", "Accept", ":path", "GET / HTTP/1.1", "null"];
  const file = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 16 }).map(bytesOf),
    fc.json().map(bytesOf),
  );
  fc.assert(
    fc.property(file, (bytes) => {
      let headers;
      try {
        headers = parseHeaderFile(bytes);
      } catch (error) {
        return error instanceof Failure && /^(?!.*SECRET).*line \d+ /s.test(error.message);
      }
      checkRequest({ url: "http://localhost", method: "GET", headers, insecure: false });
    }),
    { seed: 1, numRuns: 5000 },
  );
});

Deno.test("a headers file in another encoding is refused by its line, and never misread", () => {
  const refuses = (encoding, pattern) =>
    assert.throws(() => parseHeaderFile(Buffer.from(TEXT, encoding)), failure(pattern));
  refuses("latin1", /line 2 is not UTF-8. Save the file as UTF-8/);
  refuses("utf16le", /line 1 is not UTF-8/);
});
