import assert from "node:assert/strict";
import { createPeerFilter } from "../../src/host/peers.ts";
import { DebugPort, rivalAddresses } from "../../src/host/port.ts";
import {
  findPortHolder,
  listeningInodes,
  lsofArgv,
  parseLsof,
  parseNetstat,
  parseTasklist,
} from "../../src/host/port-holder.ts";
import { isHostProgram } from "../../src/host/shell.ts";
import { runProcess, startProcess } from "../../src/host/process.ts";
import { bytesOf, failure, PATIENT, printedPids } from "./support.ts";
import { eventually } from "../support/network.ts";

const host = "127.0.0.1";

Deno.test("the port is given back and taken again, and its connections live on", async () => {
  const accepted: Deno.TcpConn[] = [];
  const port = new DebugPort({ host, port: 0, onConnection: (conn) => accepted.push(conn) });
  assert.equal(port.isBound, false);
  assert.deepEqual([await port.tryBind(), await port.tryBind()], [true, true]);
  const address = { hostname: host, port: port.port };
  using client = await Deno.connect(address);
  using server = await eventually(() => accepted[0]);
  await port.release();
  await client.write(bytesOf("x"));
  assert.equal(await server.read(new Uint8Array(1)), 1);

  const rival = Deno.listen(address);
  assert.deepEqual([await port.tryBind(), port.isBound], [false, false]);
  rival.close();
  assert.deepEqual([await port.tryBind(), port.port], [true, address.port]);
  await port.release();
});

Deno.test("of calls that interleave, the last one wins", async () => {
  const port = new DebugPort({ host, port: 0, onConnection: (conn) => conn.close() });
  for (let pattern = 0; pattern < 32; pattern++) {
    const binds = [...pattern.toString(2).padStart(5, "0")].map((bit) => bit === "1");
    const results = await Promise.all(binds.map((bind) => bind ? port.tryBind() : port.release()));
    assert.deepEqual(results, binds.map((bind) => bind || undefined));
    assert.equal(port.isBound, binds.at(-1));
  }
  await port.release();
});

Deno.test("a connection that cannot be served is closed, and the next is accepted", async () => {
  const port = new DebugPort({ host, port: 0, onConnection: () => assert.fail("refused") });
  await port.tryBind();
  for (let turn = 0; turn < 2; turn++) {
    using client = await Deno.connect({ hostname: host, port: port.port });
    assert.equal(await client.read(new Uint8Array(1)), null);
  }
  await port.release();
});

Deno.test("an address that cannot be bound is a failure", async () => {
  const port = new DebugPort({ host, port: 70000, onConnection: () => {} });
  await assert.rejects(port.tryBind(), failure(/Cannot listen on 127.0.0.1:70000.*--dbg-port/));
  await port.release();
});

Deno.test("macOS and Windows also try the addresses that overlap ours", () => {
  assert.deepEqual(rivalAddresses({ host: "0.0.0.0" }, "darwin"), ["::", "127.0.0.1"]);
  assert.deepEqual(rivalAddresses({ host: "127.0.0.1" }, "windows"), ["0.0.0.0", "::"]);
  assert.deepEqual(rivalAddresses({ host: "0.0.0.0" }, "linux"), []);
});

Deno.test("the holder of a port is named with its pid", async () => {
  const code = `$s = stream_socket_server("tcp://127.0.0.1:0");
    echo explode(":", stream_socket_get_name($s, false))[1], "\n"; sleep(600);`;
  const php = startProcess(["php", "-n", "-r", code]);
  const [port] = await printedPids(php);
  try {
    const holder = await findPortHolder(port);
    assert.equal(holder?.pid, php.pid);
    assert.match(holder.name, /^php/);
    if (isHostProgram("lsof")) {
      assert.deepEqual(parseLsof((await runProcess(lsofArgv(port), PATIENT)).stdout), holder);
    }
  } finally {
    await php.end();
  }
  assert.equal(await findPortHolder(port), undefined);
});

Deno.test("each system's listing gives the listener, not a connection", () => {
  const proc = `  sl  local_address rem_address   st
   0: 0100007F:232B 0100007F:C001 01 0:0 00:0 0 0 0 111 1
   1: 00000000:232B 00000000:0000 0A 0:0 00:0 0 0 0 222 1`;
  assert.deepEqual(listeningInodes(proc, 9003), ["222"]);
  assert.deepEqual(parseLsof("p81\ncCode Helper\nf23\n"), { name: "Code Helper", pid: 81 });
  assert.equal(parseLsof(""), undefined);
  const netstat = [
    "  TCP    0.0.0.0:19003     0.0.0.0:0          ABHÖREN        11",
    "  TCP    127.0.0.1:9003    127.0.0.1:50000    HERGESTELLT    12",
    "  TCP    [::]:9003         [::]:0             ABHÖREN        13",
    "  UDP    0.0.0.0:9004      *:*                               14",
  ].join("\r\n");
  assert.deepEqual([parseNetstat(netstat, 9003), parseNetstat(netstat, 9004)], [13, undefined]);
  assert.equal(parseTasklist('"phpstorm64.exe","13","Console","1","9 K"\r\n'), "phpstorm64.exe");
  assert.equal(parseTasklist("INFO: No tasks are running."), undefined);
});

const link = (name: string, cidr: string) => ({ name, cidr, address: cidr.split("/")[0] });

Deno.test("this machine and its containers may connect, and the LAN may not", () => {
  const interfaces = [
    link("eth0", "192.168.1.5/24"),
    link("br0", "10.1.0.5/24"),
    link("br-lan", "10.2.0.5/24"),
    link("vEthernet (External)", "10.3.0.5/24"),
    link("docker0", "172.17.0.1/16"),
    link("docker0", "fe80::1/64"),
    link("podman0", "fd00:1::1/64"),
    link("bridge100", "192.168.64.1/24"),
    link("vEthernet (WSL (Hyper-V firewall))", "172.28.0.1/20"),
  ];
  const allows = createPeerFilter([], () => interfaces);
  const ours =
    "127.0.0.2 ::1 ::ffff:127.0.0.1 192.168.1.5 172.17.9.9 ::ffff:172.17.0.2 fd00:1::7 " +
    "192.168.64.3 172.28.15.1 fe80::1%docker0";
  const others = "192.168.1.6 ::ffff:192.168.1.6 10.1.0.6 10.2.0.6 10.3.0.6 172.18.0.2 " +
    "172.28.16.1 fe80::2%eth0 127.example ::2";
  assert.deepEqual(`${ours} ${others}`.split(" ").filter(allows), ours.split(" "));
  interfaces.push(link("br-0123456789ab", "172.18.0.1/16"));
  assert.equal(allows("172.18.0.2"), true);
});

Deno.test("further peers are allowed by address or range, and a malformed one is refused", () => {
  const allows = createPeerFilter(["10.0.0.9/8", " 192.168.1.20 ", "fd12::/16"], () => []);
  const peers = ["10.9.9.9", "11.0.0.1", "192.168.1.20", "192.168.1.21", "fd12::5", "fd13::5"];
  assert.deepEqual(peers.filter(allows), ["10.9.9.9", "192.168.1.20", "fd12::5"]);
  for (const range of ["", "lan", "10.0.0.0/", "10.0.0.0/33", "10.0.0/8", "::/129", "::/1/1"]) {
    assert.throws(() => createPeerFilter([range]), failure(/--allow-from/));
  }
});
