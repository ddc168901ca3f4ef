import type { Effect } from "../../api.ts";

type SentMessage = Pick<Effect, "kind" | "text" | "method" | "subject">;

/** Recognises a mail or an HTTP request in what a library writes to the socket that it opened. */
export class SocketReader {
  /** There is nothing more to learn from this socket. */
  isOver = false;
  readonly #address: string;
  readonly #recipients: string[] = [];
  #isSmtp = false;
  #isInMessage = false;

  constructor(address: string) {
    this.#address = address;
  }

  /** `end` holds the last bytes written, which `text` lacks if it was cut. */
  read(text: string, end: string): SentMessage | undefined {
    this.#isSmtp ||= /^(EHLO|HELO) /i.test(text);
    if (this.#isSmtp) return this.#readSmtp(text, end);
    this.isOver = true;
    const [, method, path] = /^([A-Z]+) (\/\S*) HTTP\/1/.exec(text) ?? [];
    if (!method) return undefined;
    const scheme = /^(ssl|tls):/.test(this.#address) ? "https" : "http";
    return {
      kind: "http",
      method,
      text: `${scheme}://${this.#address.replace(/^\w+:\/\//, "")}${path}`,
    };
  }

  #readSmtp(text: string, end: string): SentMessage | undefined {
    if (!this.#isInMessage) {
      for (const [, to = ""] of text.matchAll(/^RCPT TO: ?<(.*?)>/gim)) this.#recipients.push(to);
      this.#isInMessage = /^DATA\r\n/im.test(text);
      this.isOver = /^QUIT\r\n/i.test(text);
      return undefined;
    }
    const subject = /^Subject: (.*)/im.exec(text)?.[1];
    this.#isInMessage = !/(^|\n)\.\r\n$/.test(end);
    const isComplete = subject !== undefined || !this.#isInMessage;
    if (this.#recipients.length === 0 || !isComplete) return undefined;
    return { kind: "mail", text: this.#recipients.splice(0).join(", "), subject };
  }
}
