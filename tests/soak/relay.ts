async function writeAll(conn, bytes) {
  for (let at = 0; at < bytes.length;) at += await conn.write(bytes.subarray(at));
}

/** Stands between real Xdebug and xdbg, and damages what passes when it is told to. */
export function startRelay({ hostname, port, xdbgPort }) {
  const listener = Deno.listen({ hostname, port });
  const links = new Set();
  const serving = new Set();
  let damage;

  async function serve(php) {
    const xdbg = await Deno.connect({ hostname: "127.0.0.1", port: xdbgPort }).catch(() => {});
    if (!xdbg) return php.close();
    let isMuted = false;
    const link = {
      cut: () => [php, xdbg].forEach((conn) => conn[Symbol.dispose]()),
      mute: () => isMuted = true,
      send: (bytes) => writeAll(xdbg, bytes),
    };
    async function pump(from, forward) {
      from.setNoDelay(true);
      const buffer = new Uint8Array(64 * 1024);
      for (let count; (count = await from.read(buffer)) !== null;) {
        await forward(buffer.subarray(0, count));
      }
    }
    function fromPhp(bytes) {
      if (isMuted) return;
      const pending = damage;
      damage = undefined;
      return pending ? pending(link, bytes) : link.send(bytes);
    }
    links.add(link);
    await Promise.allSettled(
      [pump(php, fromPhp), pump(xdbg, (bytes) => writeAll(php, bytes))]
        .map((pumping) => pumping.finally(link.cut)),
    );
    links.delete(link);
  }

  const accepting = (async () => {
    for await (const php of listener) {
      const served = serve(php).finally(() => serving.delete(served));
      serving.add(served);
    }
  })();

  return {
    /** Cuts the open connections, or else the next one. */
    cut() {
      if (links.size === 0) damage = (link) => link.cut();
      for (const link of links) link.cut();
    },
    /** `how` gets the link and the next bytes that Xdebug sends, in place of xdbg. */
    damageNext: (how) => damage = how,
    mend: () => damage = undefined,
    connections: () => links.size,
    async [Symbol.asyncDispose]() {
      listener.close();
      await accepting;
      for (const link of links) link.cut();
      await Promise.all(serving);
    },
  };
}
