import type { WaitOptions } from "../deadline.ts";
import { Failure } from "../failure.ts";
import { isWsl2 } from "../host/address.ts";
import { runProcess } from "../host/process.ts";
import { shellQuote } from "../host/shell.ts";
import { has, readOrEmpty } from "../project/detect/markers.ts";
import type { Project } from "../project/workspace.ts";
import type { Step } from "./finding.ts";

const ASK_MS = 2000;

async function outputOf(argv: readonly string[], { signal }: WaitOptions): Promise<string> {
  try {
    return (await runProcess(argv, { timeoutMs: ASK_MS, signal })).stdout;
  } catch (error) {
    if (error instanceof Failure) return "";
    throw error;
  }
}

/** Where the host is to be found under this container runtime. */
export async function runtimeAdvice(
  { runtime, service, kind }: Project,
  wait: WaitOptions,
): Promise<string | undefined> {
  // These name the host themselves.
  if (!runtime || !service || /^(ddev|lando|wp-env)$/.test(kind)) return undefined;
  if (runtime === "podman") return "Under Podman the host is host.containers.internal.";
  const format = "{{.OperatingSystem}} {{.Name}} {{.SecurityOptions}}";
  const info = await outputOf([runtime, "info", "--format", format], wait);
  return info ? adviceFor(info, isWsl2()) : undefined;
}

export function adviceFor(dockerInfo: string, isWsl: boolean): string {
  const isDesktop = /Docker Desktop/.test(dockerInfo);
  if (isDesktop && isWsl) {
    return "Under Docker Desktop, host.docker.internal is Windows, which forwards ports to xdbg in " +
      "WSL2 unless .wslconfig has localhostForwarding=false.";
  }
  if (isDesktop || /colima|lima-|orbstack/i.test(dockerInfo)) {
    return "This Docker runs in a virtual machine, from which the host is host.docker.internal.";
  }
  return /name=rootless/.test(dockerInfo)
    ? "Under rootless Docker the gateway is not the host; the host's network address is."
    : "Under Docker on Linux the host is the gateway, and has a name only through extra_hosts.";
}

/** Opens the port to the containers' subnet alone, in the terms of the firewall that is in use. */
export async function firewallStep(
  subnet: string,
  port: number,
  wait: WaitOptions,
): Promise<Step> {
  const text = "No address of the host answers, so its firewall is in the way. Let " +
    `the containers' subnet reach port ${port}`;
  if (Deno.build.os !== "linux") return { text };
  const rules = await rulesFor(shellQuote(subnet), port, wait);
  return {
    text,
    command: rules.map((rule) => Deno.uid() === 0 ? rule : `sudo ${rule}`).join(" && "),
  };
}

async function rulesFor(subnet: string, port: number, wait: WaitOptions): Promise<string[]> {
  if (/^ENABLED=yes/m.test(readOrEmpty("/etc/ufw/ufw.conf"))) {
    return [`ufw allow from ${subnet} to any port ${port} proto tcp`];
  }
  if (has("/run", "firewalld")) {
    const rule = `rule family=ipv4 source address=${subnet} port port=${port} protocol=tcp accept`;
    return [`firewall-cmd --add-rich-rule ${shellQuote(rule)}`];
  }
  // A packet must pass every input chain. Only root may list them; iptables owns those named INPUT.
  const listing = await outputOf(["nft", "list", "chains"], wait);
  const chains = [...listing.matchAll(/^table (ip|inet) (\S+) \{([^]*?)^\}/gm)]
    .flatMap(([, family, table = "", body = ""]) =>
      [...body.matchAll(/chain (?!INPUT )(\S+) \{\s*type filter hook input/g)]
        .map(([, chain = ""]) => `${family} ${shellQuote(table)} ${shellQuote(chain)}`)
    );
  return chains.length > 0
    ? chains.map((chain) => `nft insert rule ${chain} ip saddr ${subnet} tcp dport ${port} accept`)
    : [`iptables -I INPUT -s ${subnet} -p tcp --dport ${port} -j ACCEPT`];
}
