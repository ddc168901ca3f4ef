import { Buffer } from "node:buffer";
import { Failure, messageOf } from "../failure.ts";
import { type Command, encodeCommand, MAX_UNANSWERED_BYTES } from "./command.ts";
import { MAX_PACKET_BYTES, PacketSplitter } from "./framing.ts";
import { childNamed, type Element, parseXml } from "./xml.ts";

const MAX_INIT_BYTES = 64 * 1024;
const RESUMING = new Set(["run", "step_into", "step_over", "step_out"]);

/** Rejects whatever was waiting on a connection that has gone. */
export class Disconnected extends Failure {
  /** PHP closed the socket, and we did not. */
  readonly isByPeer: boolean;

  constructor(cause: string, { isByPeer = false } = {}) {
    super(cause);
    this.isByPeer = isByPeer;
  }
}

export interface Socket {
  read(buffer: Uint8Array): Promise<number | null>;
  write(data: Uint8Array): Promise<number>;
  close(): void;
}

interface PendingCommand {
  readonly command: Command;
  readonly resolve: (reply: Element) => void;
  readonly reject: (error: Error) => void;
  id: number;
  encoded: string;
}

/** One engine's socket: pipelines commands, and matches the replies by transaction id. */
export class Connection {
  readonly init: Promise<Element>;
  /** Resolves with the cause once the socket is closed, by either side. */
  readonly closed: Promise<Disconnected>;
  onNotify: (packet: Element) => void = () => {};
  readonly #socket: Socket;
  readonly #trace: ((line: string) => void) | undefined;
  readonly #splitter = new PacketSplitter();
  readonly #init = Promise.withResolvers<Element>();
  #queued: PendingCommand[] = [];
  readonly #sent = new Map<number, PendingCommand>();
  #isFlushDue = false;
  #lastId = 0;
  #hasEvaluated = false;
  #aroundEvaluations: { readonly before: Command; readonly after: Command } | undefined;
  #writing: Promise<void> = Promise.resolve();
  /** A read that ran the application's code and hit a breakpoint in it. */
  #interrupted: PendingCommand | undefined;
  #cause: Disconnected | undefined;

  constructor(socket: Socket, trace?: (line: string) => void) {
    this.#socket = socket;
    this.#trace = trace;
    this.#splitter.limit = MAX_INIT_BYTES;
    this.init = this.#init.promise;
    this.init.catch(() => {});
    this.closed = this.#readAll();
  }

  /**
   * Sends one command before the first evaluation of each halt, and the other before the script
   * goes on. The present halt counts as having had the first.
   */
  surroundEvaluations(commands: { readonly before: Command; readonly after: Command }): void {
    this.#aroundEvaluations = commands;
    this.#hasEvaluated = true;
  }

  /** Commands sent in the same tick leave in one write. */
  send(command: Command): Promise<Element> {
    const isEvaluation = command.name === "eval" || command.name === "property_set";
    const isGoingOn = RESUMING.has(command.name) || command.name === "detach";
    if (this.#hasEvaluated ? isGoingOn : isEvaluation) {
      this.#hasEvaluated = isEvaluation;
      const extra = this.#aroundEvaluations?.[isEvaluation ? "before" : "after"];
      if (extra) this.#enqueue(extra).catch(() => {});
    }
    return this.#enqueue(command);
  }

  #enqueue(command: Command): Promise<Element> {
    return new Promise((resolve, reject) => {
      if (this.#cause !== undefined) throw this.#cause;
      const id = ++this.#lastId;
      this.#queued.push({ command, resolve, reject, id, encoded: encodeCommand(command, id) });
      if (command.isDeferred || this.#isFlushDue) return;
      this.#isFlushDue = true;
      queueMicrotask(() => {
        this.#isFlushDue = false;
        this.#flush();
      });
    });
  }

  close(cause = "the session has ended"): void {
    this.#closeWith(new Disconnected(cause));
  }

  #closeByPeer(): Disconnected {
    return this.#closeWith(new Disconnected("PHP closed the connection", { isByPeer: true }));
  }

  /** Gives the first cause that there was. */
  #closeWith(error: Disconnected): Disconnected {
    if (this.#cause) return this.#cause;
    this.#cause = error;
    this.#socket.close();
    this.#init.reject(error);
    for (const request of [...this.#sent.values(), ...this.#queued]) request.reject(error);
    this.#sent.clear();
    this.#queued = [];
    return error;
  }

  #flush(): void {
    if (this.#interrupted || this.#queued.length === 0) return;
    let unanswered = 0;
    for (const { encoded } of this.#sent.values()) unanswered += Buffer.byteLength(encoded);
    const tooMany = this.#queued.findIndex(({ encoded }) =>
      (unanswered += Buffer.byteLength(encoded)) > MAX_UNANSWERED_BYTES
    );
    const batch = this.#queued.splice(0, tooMany < 0 ? this.#queued.length : tooMany);
    for (const request of batch) {
      this.#sent.set(request.id, request);
      this.#trace?.(`-> ${request.id} ${JSON.stringify(request.command)}`);
    }
    if (batch.length > 0) this.#write(batch.map(({ encoded }) => encoded).join(""));
  }

  #write(lines: string): void {
    const data = Buffer.from(lines);
    this.#writing = this.#writing.then(async () => {
      for (let at = 0; at < data.length;) at += await this.#socket.write(data.subarray(at));
    }).catch(() => void this.#closeByPeer());
  }

  async #readAll(): Promise<Disconnected> {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    try {
      for (let count; (count = await this.#socket.read(buffer)) !== null;) {
        for (const packet of this.#splitter.push(buffer.subarray(0, count))) {
          this.#trace?.(`<- ${this.#isNextConfidential() ? "(confidential)" : packet}`);
          this.#receive(parseXml(packet));
        }
        this.#flush();
      }
    } catch (error) {
      if (error instanceof Failure) this.close(messageOf(error));
    }
    return this.#closeByPeer();
  }

  /** Replies come in the order of their commands. */
  #isNextConfidential(): boolean {
    return this.#sent.values().next().value?.command.isConfidential ?? false;
  }

  #receive(packet: Element): void {
    if (packet.tagName === "init") {
      this.#splitter.limit = MAX_PACKET_BYTES;
      this.#init.resolve(packet);
    } else if (packet.tagName === "notify") {
      this.onNotify(packet);
    } else if (packet.tagName === "response") {
      this.#receiveReply(packet);
    }
  }

  #receiveReply(reply: Element): void {
    const { transaction_id: id, status } = reply.attributes;
    const request = id
      ? this.#sent.get(Number(id))
      : [...this.#sent.values()].find(({ command }) => RESUMING.has(command.name));
    const isResuming = request !== undefined && RESUMING.has(request.command.name);
    if (status === "break" && !isResuming && childNamed(reply, "xdebug:message")) {
      return this.#leaveNestedBreak(request);
    }
    if (status === "stopping" && !isResuming && !childNamed(reply, "error")) {
      return this.close("the script ended");
    }
    if (!request) return this.#receiveStray(reply);
    this.#sent.delete(request.id);
    if (request === this.#interrupted) this.#interrupted = undefined;
    request.resolve(reply);
  }

  /**
   * When a socket breaks with evaluations unread, Xdebug dials again from within one of them. A resume
   * then only ends that evaluation, and PHP would wait for ever unless we let go of it.
   */
  #receiveStray(reply: Element): void {
    const awaited = this.#sent.values().next().value?.command.name ?? "";
    if (reply.attributes.command === "eval" && RESUMING.has(awaited)) {
      this.close("PHP was still answering an earlier connection, which had broken");
    }
  }

  /**
   * The real reply follows a `run`. Commands that were sent behind the read are answered inside the
   * wrong frame meanwhile, so they get new ids and go out again afterwards.
   */
  #leaveNestedBreak(request: PendingCommand | undefined): void {
    this.#interrupted ??= request;
    const behind = [...this.#sent.values()].filter((sent) => sent !== this.#interrupted);
    for (const stale of behind) {
      this.#sent.delete(stale.id);
      stale.id = ++this.#lastId;
      stale.encoded = encodeCommand(stale.command, stale.id);
    }
    this.#queued.unshift(...behind);
    this.#write(encodeCommand({ name: "run" }, ++this.#lastId));
  }
}
