import type * as Net from "node:net";
import process from "node:process";
import { Failure } from "../failure.ts";

export interface NetworkInterface {
  readonly name: string;
  readonly address: string;
  readonly cidr: string;
}

/** Interfaces that lead only to local containers and virtual machines. Not `br0` or `br-lan`. */
const CONTAINER_INTERFACES = [
  /^(docker|podman|cni|nerdctl|lxcbr|lxdbr|incusbr|virbr|vboxnet|vmnet|vnic)/,
  /^br-[0-9a-f]{4,}$/,
  /^bridge1\d\d$/,
  /^vEthernet \((WSL.*|Default Switch|DockerNAT|nat)\)$/,
  /^(VMware Network Adapter VMnet|VirtualBox Host-Only)/,
];

const LOOPBACK = /^(127(\.\d{1,3}){3}|::1)$/;

/** Every link has the same link-local subnet, the LAN included. */
const LINK_LOCAL = /^(fe[89ab][0-9a-f]:|169\.254\.)/i;

/** Tells whether a peer's address is this machine, one of its containers, or in `allowFrom`. */
export function createPeerFilter(
  allowFrom: readonly string[],
  listInterfaces: () => readonly NetworkInterface[] = systemInterfaces,
): (address: string) => boolean {
  let allowed: Net.BlockList | undefined;
  for (const range of allowFrom) {
    if (addRange(allowed ??= new (net().BlockList)(), range.trim())) continue;
    throw new Failure(
      `Cannot allow connections from "${range}": it is not an address or a CIDR range. ` +
        "Give --allow-from a value such as 192.168.1.20 or 10.0.0.0/8.",
    );
  }
  return (peer) => {
    const address = peer.replace(/^::ffff:(?=\d+\.)|%.*$/gi, "");
    if (LOOPBACK.test(address)) return true;
    const family = familyOf(address);
    if (!family) return false;
    if (allowed?.check(address, family)) return true;
    // Looked up each time, because `docker compose up` makes a new network.
    return localRanges(listInterfaces()).check(address, family);
  };
}

function localRanges(interfaces: readonly NetworkInterface[]): Net.BlockList {
  const ranges = new (net().BlockList)();
  for (const { name, address, cidr } of interfaces) {
    const leadsToContainers = CONTAINER_INTERFACES.some((pattern) => pattern.test(name));
    addRange(ranges, leadsToContainers && !LINK_LOCAL.test(address) ? cidr : address);
  }
  return ranges;
}

function addRange(list: Net.BlockList, range: string): boolean {
  const [, address = "", prefix] = /^([^/%]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const family = familyOf(address);
  const bits = family === "ipv4" ? 32 : 128;
  const length = prefix === undefined ? bits : Number(prefix);
  if (!family || length > bits) return false;
  list.addSubnet(address, length, family);
  return true;
}

/** 4, 6, or 0 for no address. */
export function isIP(address: string): number {
  return net().isIP(address);
}

function familyOf(address: string): "ipv4" | "ipv6" | undefined {
  const version = isIP(address);
  return version === 4 ? "ipv4" : version === 6 ? "ipv6" : undefined;
}

function systemInterfaces(): NetworkInterface[] {
  try {
    return Deno.networkInterfaces();
  } catch {
    return []; // Some sandboxes forbid the listing. Loopback and --allow-from still hold.
  }
}

/** Loaded on first use, to keep it out of the time that start-up takes. */
function net(): typeof Net {
  return process.getBuiltinModule("node:net");
}
