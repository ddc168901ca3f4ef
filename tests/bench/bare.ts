import { request } from "node:http";

/** The floor: a DBGp client that only counts packets, and parses none. */
export class BareSession {
  #conn;
  #buffer = new Uint8Array(1 << 16);

  static async accept(listener) {
    const session = new BareSession();
    session.#conn = await listener.accept();
    session.#conn.setNoDelay(true);
    await session.#await(1);
    return session;
  }

  /** In one write. */
  async send(...commands) {
    await this.#conn.write(
      new TextEncoder().encode(
        commands.map((command) => `${command.replace(/ |$/, " -i 1$&")}\0`).join(""),
      ),
    );
    await this.#await(commands.length);
  }

  close() {
    this.#conn.close();
  }

  async #await(packets) {
    for (let ends = 2 * packets; ends > 0;) {
      const chunk = this.#buffer.subarray(0, await this.#conn.read(this.#buffer));
      if (chunk.length === 0) throw new Error("PHP closed the connection");
      for (let at = -1; (at = chunk.indexOf(0, at + 1)) >= 0;) ends--;
    }
  }
}

export function post(url, body, headers = {}) {
  return new Promise((resolve, reject) => {
    request(
      url,
      { method: "POST", agent: false, headers },
      (response) => response.resume().on("end", resolve),
    ).on("error", reject).end(body);
  });
}
