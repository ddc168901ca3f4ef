import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as zlib from "node:zlib";
import { checkRequest, type HttpRequest, sendRequest } from "../../src/host/http.ts";
import { explainHttpError } from "../../src/host/http-errors.ts";
import { runProcess } from "../../src/host/process.ts";
import { bytesOf, failure, PATIENT, tempFolder } from "./support.ts";
import { eventually } from "../support/network.ts";

const GET = { url: "http://localhost/", method: "GET", headers: [], insecure: false };

async function send(request: Partial<HttpRequest>) {
  const exchange = sendRequest({ ...GET, ...request });
  const { error } = await exchange.finished;
  return { error, head: exchange.head, body: exchange.body.text() };
}

/** Answers one request with exact bytes, and keeps the exact bytes that it got. */
function rawServer(
  reply: (string | Uint8Array)[],
  { holdOpen = false, hostname = "127.0.0.1" } = {},
) {
  const listener = Deno.listen({ hostname, port: 0 });
  const serve = async () => {
    using conn = await listener.accept();
    const buffer = new Uint8Array(65536);
    const read = async () => {
      const size = await conn.read(buffer);
      if (size === null) throw new Error("closed");
      server.received = Buffer.concat([server.received, buffer.subarray(0, size)]);
    };
    const isWhole = (text: string) =>
      text.startsWith("\x16") || text.includes("\r\n\r\n") &&
        text.split("\r\n\r\n")[1].length >= Number(/Length: (\d+)/.exec(text)?.[1] ?? 0);
    while (!isWhole(server.received.toString("latin1"))) await read();
    let rest = Buffer.concat(reply.map((part) => Buffer.from(part)));
    while (rest.length > 0) rest = rest.subarray(await conn.write(rest));
    if (holdOpen) await read();
  };
  const served = serve().catch(() => {});
  const server = {
    port: listener.addr.port,
    url: `http://127.0.0.1:${listener.addr.port}`,
    received: Buffer.alloc(0),
    async [Symbol.asyncDispose]() {
      listener.close();
      await served;
    },
  };
  return server;
}

const OK = "HTTP/1.1 200 OK\r\n";

Deno.test("headers and body arrive as given, framed by our own length", async () => {
  await using server = rawServer([OK, "\r\n"]);
  await send({
    url: `${server.url}/a b/é?x=1#top`,
    headers: [
      ["host", "shop.test"],
      ["Cookie", "a=1;  b=2"],
      ["X-A", "Zoë €"],
      ["X-A", ""],
      ["content-length", "999"],
      ["Transfer-Encoding", "chunked"],
    ],
    body: bytesOf("é"),
  });
  assert.equal(
    server.received.toString(),
    "GET /a%20b/%C3%A9?x=1 HTTP/1.1\r\nhost: shop.test\r\nCookie: a=1;  b=2\r\nX-A: Zoë €\r\n" +
      "X-A: \r\nContent-Length: 2\r\nConnection: close\r\n\r\né",
  );
});

Deno.test("a name under .localhost reaches loopback, with the URL's credentials", async () => {
  await using server = rawServer([OK, "\r\n"]);
  await send({ url: `http://me:p%40ss%@shop.localhost:${server.port}`, method: "POST" });
  assert.equal(
    server.received.toString(),
    `POST / HTTP/1.1\r\nHost: shop.localhost:${server.port}\r\n` +
      `Authorization: Basic ${btoa("me:p@ss%")}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`,
  );
});

Deno.test("a redirect is shown with all its headers, not followed", async () => {
  const big = "x".repeat(100_000);
  const headers = [["Location", "/é"], ["Set-Cookie", "a=1"], ["Set-Cookie", big]];
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`);
  await using server = rawServer(["HTTP/1.1 302 Found\r\n", ...lines, "\r\nmoved"]);
  assert.deepEqual(await send({ url: server.url }), {
    error: undefined,
    head: { status: 302, statusText: "Found", headers },
    body: "moved",
  });
});

Deno.test("compressed bodies are decoded, and others left alone", async () => {
  const text = Array.from({ length: 100_000 }, (_, index) => index).join("é");
  const cases = [
    ["gzip", zlib.gzipSync(text), text],
    ["deflate", zlib.deflateSync(text), text],
    ["deflate", zlib.deflateRawSync(text), text],
    ["BR", zlib.brotliCompressSync(text.slice(0, 50_000)), text.slice(0, 50_000)],
    ["zstd", zlib.zstdCompressSync(text), text],
    ["gzip", "Warning: oops", "Warning: oops"],
    ["gzip", "", ""],
    ["other", "abc", "abc"],
  ] as const;
  for (const [encoding, bytes, expected] of cases) {
    await using server = rawServer([OK, `Content-Encoding: ${encoding}\r\n\r\n`, bytes]);
    const { error, body } = await send({ url: server.url });
    assert.deepEqual([encoding, error, body === expected], [encoding, undefined, true]);
  }
});

Deno.test("each way to fail is named, and what had arrived is kept", async () => {
  const gzip = "Content-Encoding: gzip\r\n\r\n";
  const cases = [
    [[], /closed or reset/, ""],
    [["SSH-2.0\r\n"], /valid HTTP/, ""],
    [[OK, "X: ", "x".repeat(2e6), "\r\n\r\n"], /headers exceed/, ""],
    [[OK, "Content-Length: 9\r\n\r\nhalf"], /cut off after 4 of 9 bytes/, "half"],
    [[OK, "Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"], /cut off after 4 bytes/, "half"],
    [[OK, gzip, "\x1F", "junk".repeat(50_000)], /not valid gzip/, ""],
    [[OK, gzip, zlib.gzipSync("half").subarray(0, -4)], /not valid gzip/, "half"],
  ] as const;
  for (const [reply, cause, kept] of cases) {
    await using server = rawServer([...reply]);
    const { error, body } = await send({ url: server.url });
    assert.match(error ?? "none", cause);
    assert.equal(body, kept);
  }
});

Deno.test("a closed port and an unknown name are told apart", async () => {
  const server = rawServer([]);
  await server[Symbol.asyncDispose]();
  for (const url of [server.url, `http://localhost:${server.port}`]) {
    assert.match((await send({ url })).error ?? "", /^connection refused by /);
  }
  const unknown = Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" });
  assert.match(explainHttpError(unknown, new URL("http://nginx/")), /nginx was not found in DNS/);
});

Deno.test("a switch of protocols ends the exchange", async () => {
  const reply = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n";
  await using server = rawServer([reply], { holdOpen: true });
  const { head, error } = await send({ url: server.url });
  assert.deepEqual([head?.status, error], [101, undefined]);
});

Deno.test("a response shows as it arrives, and can be given up at any point", async () => {
  for (const moment of ["at once", "while waiting", "in the body"]) {
    const reply = moment === "in the body" ? [OK, "\r\nstart"] : [];
    await using server = rawServer(reply, { holdOpen: true });
    const exchange = sendRequest({ ...GET, url: server.url });
    if (moment === "while waiting") await eventually(() => server.received.length);
    if (moment === "in the body") await eventually(() => exchange.body.text() === "start");
    assert.equal(exchange.head?.status, moment === "in the body" ? 200 : undefined);
    exchange.abort();
    assert.match((await exchange.finished).error ?? moment, /cancelled/);
  }
});

Deno.test("HTTPS needs a certificate that the system trusts, or `insecure`", async () => {
  using folder = tempFolder();
  const made = await runProcess([
    "sh",
    "-ec",
    `new='openssl req -newkey rsa:2048 -nodes'
    $new -x509 -subj /CN=authority -keyout ca.key -out ca.pem
    $new -subj /CN=shop -keyout key.pem -out request.pem
    echo subjectAltName=DNS:shop.localhost >names
    openssl x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out cert.pem`,
  ], { ...PATIENT, cwd: folder.path });
  assert.equal(made.code, 0, made.stderr);
  const [cert, key] = ["cert", "key"].map((name) =>
    Deno.readTextFileSync(`${folder.path}/${name}.pem`)
  );
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, cert, key, onListen() {} },
    () => new Response("secure"),
  );
  const url = `https://shop.localhost:${server.addr.port}/`;
  assert.match((await send({ url })).error ?? "", /TLS certificate .*`insecure`/);
  assert.equal((await send({ url, insecure: true })).body, "secure");

  const byAddress = url.replace("shop.localhost", "127.0.0.1");
  const requests = [{ url }, { url: byAddress, headers: [["Host", "shop.localhost"]] }, {
    url: byAddress,
  }];
  const code = `import { sendRequest } from "${import.meta.resolve("../../src/host/http.ts")}";
    for (const request of ${JSON.stringify(requests.map((request) => ({ ...GET, ...request })))}) {
      const exchange = sendRequest(request);
      console.log((await exchange.finished).error ?? exchange.body.text());
    }`;
  const env = { SSL_CERT_FILE: `${folder.path}/ca.pem` };
  const trusting = await runProcess([Deno.execPath(), "eval", code], { ...PATIENT, env });
  assert.match(trusting.stdout, /^secure\nsecure\nthe TLS certificate/, trusting.stderr);
});

Deno.test("HTTPS to a plain port says so", async () => {
  await using server = rawServer(["HTTP/1.1 400 Bad Request\r\n\r\n"]);
  const { error } = await send({ url: server.url.replace("http", "https"), insecure: true });
  assert.match(error ?? "", /TLS handshake .*use http:\/\//);
});

Deno.test("a malformed request is refused without repeating any of it", () => {
  const cases: [Partial<HttpRequest>, RegExp][] = [
    [{ url: "localhost:80/SECRET" }, /start with http/],
    [{ url: "file:///SECRET" }, /start with http/],
    [{ url: "http://me:SECRET@" }, /URL is malformed/],
    [{ url: "http://localhost/\r\nSECRET" }, /URL is malformed/],
    [{ method: "GET /SECRET" }, /method/],
    [{ headers: [["A", "b"], ["Bearer SECRET", "c"]] }, /name of header 2/],
    [{ headers: [["X-Key", "SECRET\r\nB: c"]] }, /value of X-Key/],
    [{ headers: [["X-Key", "SECRET\0"]] }, /value of X-Key/],
  ];
  for (const [request, cause] of cases) {
    assert.throws(() => checkRequest({ ...GET, ...request }), failure(cause));
    assert.throws(() => sendRequest({ ...GET, ...request }), failure(/^(?!.*SECRET)/s));
  }
});
