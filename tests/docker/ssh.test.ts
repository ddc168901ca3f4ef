import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { shellQuote } from "../../src/host/shell.ts";
import { assertPasses, report } from "../doctor/support.ts";
import { connect, has } from "../support/client.ts";
import { eventually, freePort, isFree } from "../support/network.ts";
import { output, startStack } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";

const SSHD = "/usr/sbin/sshd";
// As root, sshd needs a folder in /run, which the lab has to itself.
const ignore = Deno.env.get("DOCKER_LAB") !== "1" || !await Deno.stat(SSHD).catch(() => false);
const PAGE = { "page.php": "<?php\n$answer = 6 * 7;\necho $answer;\n" };
const breakpoints = ["page.php:3"];

/** An sshd on loopback that knows one new key. `ssh` is the command that logs in to it. */
async function startSshd() {
  const folder = await Deno.makeTempDir({ prefix: "xdbg-ssh" });
  const port = freePort();
  for (const key of ["host", "user"]) {
    await output(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", `${folder}/${key}`]);
  }
  const hostKey = await Deno.readTextFile(`${folder}/host.pub`);
  await Deno.writeTextFile(`${folder}/known`, `[127.0.0.1]:${port} ${hostKey}`);
  await Deno.writeTextFile(
    `${folder}/sshd`,
    `ListenAddress 127.0.0.1:${port}\nHostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub\n` +
      "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n",
  );
  await Deno.writeTextFile(
    `${folder}/config`,
    `Host box\nHostName 127.0.0.1\nPort ${port}\nUser ${userInfo().username}\nBatchMode yes\n` +
      `IdentityFile ${folder}/user\nIdentitiesOnly yes\nUserKnownHostsFile ${folder}/known\n`,
  );
  if (Deno.uid() === 0) await Deno.mkdir("/run/sshd", { recursive: true });
  const sshd = background([SSHD, "-D", "-f", `${folder}/sshd`]);
  const ssh = ["ssh", "-F", `${folder}/config`];
  await eventually(() => output([...ssh, "box", "echo up"]), "sshd lets us in");
  return {
    ssh,
    async [Symbol.asyncDispose]() {
      await sshd[Symbol.asyncDispose]();
      await Deno.remove(folder, { recursive: true });
    },
  };
}

function background([program, ...args]) {
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  return new Deno.Command(program, { args, ...streams }).spawn();
}

Deno.test(
  { name: "xdbg debugs over SSH stdio, and lets PHP go when the link drops", ignore },
  async () => {
    await using sshd = await startSshd();
    await using stack = await startStack("local");
    await stack.write({ "page.php": `${PAGE["page.php"]}touch(__DIR__ . '/done');\n` });
    const remote = [...XDBG, "--local-root", stack.root, ...stack.args].map(shellQuote).join(" ");
    const cache = JSON.parse(await output([Deno.execPath(), "info", "--json"])).denoDir;
    const line = `DENO_DIR=${shellQuote(cache)} ${remote}`;
    {
      await using xdbg = await connect([], { command: [...sshd.ssh, "-T", "box", line] });
      has(
        await xdbg.call("doctor", { url: stack.url("page.php") }),
        "for commands and for requests",
      );
      has(await xdbg.call("request", { url: stack.url("page.php"), breakpoints }), "$answer = 42");
      assert.equal(await stack.shell("ls done 2>/dev/null; true"), "");
    }
    await eventually(() => stack.shell("ls done"), "the script has run on");
  },
);

Deno.test(
  { name: "PHP behind an ssh prefix is debugged through a reverse tunnel", ignore },
  async () => {
    await using sshd = await startSshd();
    await using stack = await startStack("local");
    await stack.write(PAGE);
    // Both ends are this machine, so they differ by address where they would differ by host.
    const { dbgPort: port, inside, root } = stack;
    const scan = /PHP_INI_SCAN_DIR=\S+/.exec(stack.args.at(-1))[0];
    const exec = `${sshd.ssh.join(" ")} box env ${scan}`;
    const flags = ["--dbg-port", `${port}`, "--dbg-host", "127.0.0.2"];
    flags.push("--container-exec", exec, "--docker-root", inside);
    const doctor = () => report([...flags, "--url", stack.url("page.php")], { cwd: root });

    const { cause } = await doctor();
    has(`${cause.message} ${cause.fix[0].text}`, "the connection is refused", "ssh -N -R");
    await using _tunnel = background([
      ...sshd.ssh,
      "-N",
      "-R",
      `127.0.0.1:${port}:127.0.0.2:${port}`,
      "box",
    ]);
    await eventually(() => !isFree(port), "the tunnel is open");
    assertPasses(await doctor());
    await using xdbg = await connect(flags, { cwd: root });
    has(await xdbg.call("request", { url: stack.url("page.php"), breakpoints }), "$answer = 42");
    const command = { command: "php page.php", cwd: ".", breakpoints };
    has(await xdbg.call("run_command", command), "break at page.php:3");
  },
);
