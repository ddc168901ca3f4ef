import { listeningInodes } from "../../src/host/port-holder.ts";

/** What PHP takes for Windows. xdbg listens on 127.0.0.1 alone. */
export const WINDOWS = "127.0.0.2";
export const IN_WSL = { WSL_DISTRO_NAME: "Ubuntu" };

function listeningPorts(pid) {
  const folder = `/proc/${pid}/fd`;
  const own = [...Deno.readDirSync(folder)].map(({ name }) => {
    try {
      return Deno.readLinkSync(`${folder}/${name}`);
    } catch {
      return "";
    }
  });
  const table = Deno.readTextFileSync("/proc/net/tcp");
  const ports = [...table.matchAll(/:([\dA-F]{4}) 0+:0+ 0A/g)].map(([, hex]) => parseInt(hex, 16));
  return ports.filter((port) =>
    listeningInodes(table, port).some((inode) => own.includes(`socket:[${inode}]`))
  );
}

async function forward(listener, port, pipes) {
  for await (const outer of listener) {
    const inner = await Deno.connect({ hostname: "127.0.0.1", port }).catch(() => outer.close());
    if (!inner) continue;
    for (const [from, to] of [[outer, inner], [inner, outer]]) {
      from.setNoDelay(true);
      pipes.push(from.readable.pipeTo(to.writable).catch(() => {}));
    }
  }
}

/** As WSL2's relay does, it forwards the ports of a process that a scan, once a second, has seen. */
export function startRelay(pid) {
  const forwarded = new Map();
  const pipes = [];
  const keepOnly = (ports) => {
    for (const [port, listener] of forwarded) {
      if (!ports.includes(port) && forwarded.delete(port)) listener.close();
    }
  };
  const timer = setInterval(() => {
    const ports = listeningPorts(pid);
    keepOnly(ports);
    for (const port of ports.filter((one) => !forwarded.has(one))) {
      try {
        forwarded.set(port, Deno.listen({ hostname: WINDOWS, port }));
        pipes.push(forward(forwarded.get(port), port, pipes));
      } catch {
        // An IDE on Windows has the port.
      }
    }
  }, 1000);
  return {
    forwards: (port) => forwarded.has(port),
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      keepOnly([]);
      await Promise.all(pipes);
    },
  };
}
