import type { ConditionVariable } from "./condition.ts";
import type { Message } from "./message.ts";

const MAX_MESSAGES = 1000;
const MAX_CHARACTERS = 16 * 1024 * 1024;

/** The client's messages that no server has been given yet, oldest first. */
export class PendingMessages {
  readonly #changes: ConditionVariable;
  readonly #messages: Message[] = [];
  readonly #returned = new WeakSet<Message>();
  #characters = 0;

  constructor(changes: ConditionVariable) {
    this.#changes = changes;
  }

  get empty(): boolean {
    return this.#messages.length === 0;
  }

  /** Tells the reader to pause. Nothing is ever refused. */
  get full(): boolean {
    return this.#messages.length >= MAX_MESSAGES || this.#characters >= MAX_CHARACTERS;
  }

  get use(): string {
    const kilobytes = Math.ceil(this.#characters / 1024);
    return `${this.#messages.length}/${MAX_MESSAGES} messages, ${kilobytes} KB`;
  }

  add(message: Message): void {
    this.#messages.push(message);
    this.#resize(message.text.length);
  }

  /** Undoes a `take`, but only once: reading this very message may be what kills the server. */
  putBack(message: Message): boolean {
    if (this.#returned.has(message)) return false;
    this.#returned.add(message);
    this.#messages.unshift(message);
    this.#resize(message.text.length);
    return true;
  }

  has(wanted: (message: Message) => boolean): boolean {
    return this.#messages.some(wanted);
  }

  take(wanted: (message: Message) => boolean): Message | undefined {
    const index = this.#messages.findIndex(wanted);
    const [message] = index < 0 ? [] : this.#messages.splice(index, 1);
    if (message) this.#resize(-message.text.length);
    return message;
  }

  #resize(characters: number): void {
    this.#characters += characters;
    this.#changes.notify();
  }
}
