import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually, isFree } from "../support/network.ts";
import { output, scenarios, startStack } from "../support/stack.ts";

const scenario = scenarios();

const ECHO = `<?php
$raw = file_get_contents('php://input');
$seen = ['method' => $_SERVER['REQUEST_METHOD'], 'host' => $_SERVER['HTTP_HOST'], 'cookies' => $_COOKIE,
    'auth' => $_SERVER['HTTP_AUTHORIZATION'] ?? null, 'type' => $_SERVER['CONTENT_TYPE'], 'md5' => md5($raw)];
$order = json_decode($raw, true);
header('Content-Type: application/json'); // reply
echo json_encode($seen);
`;

scenario(
  "a POST stops at a host path, and run returns the response",
  async ({ write, call, url, at, root, inside, dbgPort }) => {
    await write({ "echo.php": ECHO });
    has(await call("status"), "state: no session, place: -, breakpoints: 0");
    has(
      await call("set_breakpoint", { file: `${root}/echo.php`, line: 6 }),
      "breakpoint 1 at echo.php:6",
      "header(",
    );
    assert.ok(isFree(dbgPort));
    const stop = await call("request", {
      url: url("echo.php"),
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: "Bearer abc" },
      body: '{"items":[{"sku":"é","qty":2}]}',
    });
    has(
      stop,
      `break at ${at("echo.php", "reply")} in {main} (breakpoint 1, hit 1)`,
      '$order = ["items" => [["sku" => "é", "qty" => 2]]]',
    );
    lacks(stop, inside);
    await eventually(() => isFree(dbgPort));
    has(await call("status"), "state: break, place: echo.php:6, breakpoints: 1");
    has(
      await call("context", { scope: "request" }),
      '$_SERVER["REQUEST_METHOD"] = "POST"',
      '$_SERVER["HTTP_AUTHORIZATION"] = "Bearer abc"',
    );
    has(
      await call("run"),
      "stopping: script finished, HTTP 200 OK",
      '"method":"POST"',
      '"auth":"Bearer abc"',
    );
    await eventually(() => isFree(dbgPort));
    has(await call("output", { stream: "headers" }), "HTTP 200 OK", "X-Powered-By: PHP");
    has(await call("status"), "state: no session");
  },
);

scenario(
  "Host, cookies, any method and raw bytes arrive as given",
  async ({ write, call, url, root }) => {
    await write({
      "echo.php": ECHO,
      "body.bin": new Uint8Array([0, 255, 10, 13]),
      "headers.txt": "# auth\r\n\r\nHost: shop.test\r\nCookie: a=1; b=2\r\n",
    });
    const inline = await call("request", {
      url: url("echo.php"),
      method: "patch",
      headers: ["Host: api.test", "Cookie: theme=dark"],
      body: "a=1",
    });
    has(inline, '"method":"PATCH"', '"host":"api.test"', '"theme":"dark"', "x-www-form-urlencoded");
    const fromFiles = await call("request_from_files", {
      url: url("echo.php"),
      method: "DELETE",
      headers_file: "headers.txt",
      body_file: `${root}/body.bin`,
    });
    const md5 = await output(["php", "-n", "-r", 'echo md5("\\0\\xff\\n\\r");']);
    has(fromFiles, '"method":"DELETE"', '"host":"shop.test"', '"a":"1","b":"2"', md5);
  },
);

scenario(
  "a worker that was debugged serves the next requests unharmed",
  async ({ write, call, url }) => {
    await write({
      "echo.php": ECHO,
      "deep.php":
        "<?php function f($n) { if ($n) return f($n - 1);\n$nested = [[[[1]]]];\nreturn 1;\n}\nf(3);",
    });
    for (let turn = 0; turn < 15; turn++) {
      has(
        await call("request", {
          url: url(turn % 4 ? "deep.php" : "echo.php"),
          breakpoints: ["deep.php:3", "echo.php:6"],
        }),
        "break at",
      );
      has(await call("run"), "HTTP 200");
    }
  },
);

scenario("a redirect is shown, not followed", async ({ write, call, url }) => {
  await write({ "go.php": "<?php setcookie('seen', '1'); header('Location: /echo.php');" });
  has(
    await call("request", { url: url("go.php"), method: "", timeoutMs: 0 }),
    "HTTP 302",
    "Location: /echo.php",
    /^Set-Cookie: seen$/m,
  );
}, { only: ["local"] });

scenario(
  "a long body is cut, and output pages through all of it",
  async ({ write, call, fail, url }) => {
    await write({ "long.php": '<?php for ($i = 0; $i < 3000; $i++) echo "é$i,";' });
    has(
      await call("request", { url: url("long.php") }),
      "é0,",
      "é2999,",
      /19890 bytes in all: output with stream "body"/,
    );
    const pages = [];
    for (const page of [1, 2, 3]) {
      pages.push(
        (await call("output", { page })).replace(/\n\(page \d of 3.*\)$/, ""),
      );
    }
    assert.equal(pages.join(""), Array.from({ length: 3000 }, (_, i) => `é${i},`).join(""));
    has(await fail("output", { page: 4 }), "3 pages");
    has(await fail("output", { stream: "stdout" }), "body, headers");
  },
  { only: ["local"] },
);

scenario(
  "paths with spaces, #, + and accents work, given in any of the three ways",
  async ({ write, call, url, root, inside }) => {
    const file = "src/a b#c+é%20.php";
    await write({
      [file]: "<?php\n$here = 1;\n",
      "odd.php": `<?php require __DIR__ . '/${file}';`,
    });
    for (const given of [file, `./src/../${file}`, `${root}/${file}`, `${inside}/${file}`]) {
      has(
        await call("request", { url: url("odd.php"), breakpoints: [`${given}:2`] }),
        `break at ${file}:2`,
        "> 2 | $here = 1;",
      );
    }
  },
);

scenario(
  "started elsewhere, places are absolute host paths",
  async ({ write, connect, url, root }) => {
    await write({ "echo.php": ECHO });
    await using elsewhere = await connect(["--local-root", root], { cwd: "/" });
    has(
      await elsewhere.call("request", { url: url("echo.php"), breakpoints: ["echo.php:6"] }),
      `break at ${root}/echo.php:6`,
    );
  },
  { only: ["local"] },
);

scenario("the longest --path-map wins", async ({ write, connect, url, root, inside }) => {
  await write({
    "lib/pay.php": "<?php\n$paid = 1;\n",
    "packages/pay/pay.php": "<?php\n$paid = 1;\n",
    "pay.php": "<?php require 'lib/pay.php';",
  });
  await using mapped = await connect(["--path-map", `${root}/packages/pay=${inside}/lib`]);
  has(
    await mapped.call("request", { url: url("pay.php"), breakpoints: ["packages/pay/pay.php:2"] }),
    "break at packages/pay/pay.php:2",
  );
}, { only: ["local"] });

scenario(
  "a container root that is a symlink maps both ways",
  async ({ write, connect, url, shell, inside }) => {
    await write({ "echo.php": ECHO });
    const link = `/tmp/current-${crypto.randomUUID()}`;
    await shell(`ln -s ${inside} ${link}`);
    await using linked = await connect(["--docker-root", link]);
    const stop = await linked.call("request", {
      url: url("echo.php"),
      breakpoints: ["echo.php:6"],
    });
    await shell(`rm ${link}`);
    has(stop, "break at echo.php:6 in {main} (breakpoint 1, hit 1)", "> 6 | header(");
  },
);

scenario(
  "HTTPS works with a trusted certificate or with insecure, and says so otherwise",
  async ({ write, connect, fail, call, root, webPort }) => {
    await write({ "echo.php": ECHO });
    const [key, cert] = [`${root}/key.pem`, `${root}/cert.pem`];
    await output([
      "openssl",
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      cert,
      "-subj",
      "/CN=localhost",
      "-addext",
      "subjectAltName=DNS:localhost",
    ]);
    const proxy = Deno.serve(
      {
        hostname: "127.0.0.1",
        port: 0,
        key: await Deno.readTextFile(key),
        cert: await Deno.readTextFile(cert),
        onListen() {},
      },
      async ({ headers }) => {
        const forwarded = {
          cookie: headers.get("cookie"),
          "x-xdbg": headers.get("x-xdbg"),
          connection: "close",
        };
        return new Response(
          await (await fetch(`http://127.0.0.1:${webPort}/echo.php`, { headers: forwarded }))
            .text(),
        );
      },
    );
    const url = `https://localhost:${proxy.addr.port}/`;
    has(await fail("request", { url }), "insecure");
    has(
      await call("request", { url, insecure: true, breakpoints: ["echo.php:6"] }),
      "break at echo.php:6",
    );
    has(await call("run"), "HTTP 200");
    await using trusting = await connect([], { env: { SSL_CERT_FILE: cert } });
    has(await trusting.call("request", { url }), "HTTP 200");
    await proxy.shutdown();
  },
  { only: ["local"] },
);

for (
  const [name, ini, flags] of [
    ["start_with_request=yes", "xdebug.start_with_request=yes", []],
    ["a trigger_value", "xdebug.start_with_request=trigger\nxdebug.trigger_value=sesame", [
      "--trigger-value",
      "sesame",
    ]],
  ]
) {
  Deno.test(`requests and commands work under ${name}`, async () => {
    await using stack = await startStack("local", { ini });
    await using xdbg = await stack.connect(flags);
    await stack.write({ "one.php": "<?php\necho 1;\n" });
    has(
      await xdbg.call("request", { url: stack.url("one.php"), breakpoints: ["one.php:2"] }),
      "break at one.php:2",
    );
    has(
      await xdbg.call("run_command", { command: "php one.php", breakpoints: ["one.php:2"] }),
      "break at one.php:2",
      "Detached run 1, which was still paused at one.php:2",
    );
  });
}
