import { FRAMEWORKS } from "../../../frameworks/all.ts";
import type { StatusSetter } from "../../../frameworks/calls.ts";
import type { Origin, StatusCause } from "../../api.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { readRefusal } from "../refusal.ts";
import type { DenialObserver } from "./denial-observer.ts";
import { emptyQueryBefore, emptyQueryBehind } from "./empty-query.ts";
import { attribute, isAmong, withRole } from "./origin.ts";
import { type CallReading, CORE } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const SETTERS = FRAMEWORKS.flatMap(({ calls }) => calls?.statusSetters ?? []);
const GETTERS = FRAMEWORKS.flatMap(({ calls }) => calls?.statusGetters ?? []);
const GETTER_CALLS = GETTERS.map(({ method }): BindingRequest => ({ type: "call", name: method }));
const SENDERS = withRole("statusSenders");
export const RESPONSE_CLASSES = SETTERS.flatMap(({ classes }) => classes);
/** A test suite or a worker makes responses without end, and sends none. */
const MAX_RESPONSES = 200;
/** A response object asks this before it sends its status. */
const SEND_CHECK = { type: "call", name: "headers_sent", isQuiet: true } as const;
const MAX_SEND_CHECKS = 20;

/** Follows one request's status, from the response object that carries it to PHP's header(). */
export class StatusObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  readonly #isCommand: boolean;
  readonly #denials: DenialObserver;
  /** For each status, what last gave it to a response object. */
  readonly #responses = new Map<number, StatusCause>();
  /** The same by the object's id, since a script may make two responses and send the first. */
  readonly #objects = new Map<string | undefined, StatusCause>();
  /** Where each error object was made, by its id. */
  readonly #errors = new Map<string | undefined, StatusCause>();
  /** By the engine's name for the method. */
  readonly #setters = new Map<string, StatusSetter>();
  #requests: BindingRequest[];
  /** The object whose status is about to be sent, where the sender is not given it. */
  #beingSent: readonly string[] = [];
  #halts = 0;
  #checks = 0;
  #status = 200;
  #redirect: Origin | undefined;

  constructor(
    setup: EffectSetup,
    { isCommand, denials }: { isCommand: boolean; denials: DenialObserver },
  ) {
    this.#denials = denials;
    this.#setup = setup;
    this.#isCommand = isCommand;
    for (const setter of SETTERS) {
      const own = setup.outline.subclasses.filter(({ base }) => setter.classes.includes(base));
      for (const name of [...setter.classes, ...own.map(({ name }) => name)]) {
        this.#setters.set(`${name}::${setter.method}`, setter);
      }
    }
    this.#requests = [...this.#setters.keys()].map((name) => ({ type: "call", name }));
  }

  bindings(): readonly BindingRequest[] {
    const isAwaitingSend = !this.#isCommand && this.#objects.size > 0 &&
      this.#checks < MAX_SEND_CHECKS;
    if (!isAwaitingSend) return this.#requests;
    return [...this.#requests, SEND_CHECK, ...this.#objects.size > 1 ? GETTER_CALLS : []];
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    if (name === SEND_CHECK.name) return await this.#noteSendCheck();
    const setter = this.#setters.get(name);
    const getter = GETTERS.find(({ method }) => method === name);
    if (type !== "call" || !(setter || getter) || this.#requests.length === 0) return;
    if (++this.#halts >= MAX_RESPONSES) {
      this.#requests = [];
      this.#objects.clear();
      this.#errors.clear();
      return this.#responses.clear();
    }
    const { log, reader, session: { files, id } } = this.#setup;
    if (!setter) {
      const { frames, objects = [] } = await reader.read(
        { snippet: CORE, method: "receiver" },
        name,
      );
      if (getter && isAmong([getter.caller], frames?.[1])) this.#beingSent = objects;
      return;
    }
    const { statusAt, defaultStatus } = setter;
    const options = { statusAt, defaultStatus, carriers: RESPONSE_CLASSES };
    const { status, frames, thrown, objects: [own, ...given] = [] } = await reader.read(
      { snippet: CORE, method: "response" },
      name,
      { options },
    );
    if (!status || !frames) return this.#denials.forget();
    const { origin } = attribute(frames, files);
    // A framework copies a status from one object to the next, which decides nothing.
    const mayBeCopy = origin.leads.length === 0 && !thrown && !setter.isError;
    const error = given.map((id) => this.#errors.get(id)).find(Boolean);
    const copied = mayBeCopy &&
      (error
        ? { ...error, status }
        : this.#causeAmong(given, status) ?? this.#responses.get(status));
    if (copied) {
      this.#responses.set(status, copied);
      return void (error ? this.#objects.set(own, copied) : this.#objects.delete(own));
    }
    const thrownOrigin = thrown && attribute(thrown.frames, files).origin;
    const cause = {
      status,
      origin,
      emptyQuery: emptyQueryBefore(status, log) ??
        await emptyQueryBehind(status, thrownOrigin, this.#setup),
      refusal: status === 401 || status === 403
        ? await readRefusal(origin.name, this.#setup.session) ?? this.#denials.latest
        : undefined,
      thrown: thrown && thrownOrigin && {
        className: thrown.className,
        message: files.showPlacesIn(thrown.message),
        previous: thrown.previous ?? undefined,
        origin: thrownOrigin,
      },
    };
    if (setter.isError) return void this.#errors.set(own, cause);
    this.#responses.set(status, cause);
    this.#objects.set(own, cause);
    // A server that runs as a command writes its responses to a socket, and never calls header().
    if (this.#isCommand) log.statuses.set(id, cause);
  }

  noteHeader(
    { status: own, text = "", error, frames = [], objects = [] }: CallReading,
    origin: Origin,
  ): void {
    const { log, session } = this.#setup;
    // FastCGI takes a Status header over PHP's own status.
    const status = Number(/^Status:\s*(\d{3})/i.exec(text)?.[1] ?? own);
    const redirects = !error && /^Location:/i.test(text) && status >= 300;
    // A second Location replaces the first, under the same status.
    const redirectsAgain = redirects && this.#redirect !== undefined;
    if (redirects) this.#redirect = origin;
    const earlier = log.statuses.get(session.id);
    // By itself, a Location gives a 302.
    if (redirectsAgain && earlier?.status === status && status !== 302) {
      return void log.statuses.set(session.id, { ...earlier, relocatedAt: origin });
    }
    if (error || !status || (status === this.#status && !redirectsAgain)) return;
    this.#status = Number(own);
    // A sender may also call project code, whose own header() it is then.
    const calledByProject = frames.findIndex(({ file }) =>
      file !== undefined && session.files.placeOf(file, 0).isProject
    );
    const isSentByResponse = frames.slice(0, calledByProject + 1 || Infinity)
      .some((frame) => isAmong(SENDERS, frame));
    const replacedRedirect = status === 200 ? this.#redirect : undefined;
    const cause = isSentByResponse
      ? this.#causeAmong([...this.#beingSent, ...objects], status) ??
        this.#latestResponse(status) ??
        (status < 300 && earlier ? { status, origin } : undefined)
      : { status, origin, emptyQuery: emptyQueryBefore(status, log), replacedRedirect };
    const replaced = earlier && { ...earlier, replaced: undefined };
    if (cause) log.statuses.set(session.id, { ...cause, replaced });
    else log.statuses.delete(session.id);
  }

  async #noteSendCheck(): Promise<void> {
    const { log, reader, session: { files } } = this.#setup;
    this.#checks++;
    const { frames = [], objects = [], error } = await reader.read(
      { snippet: CORE, method: "lateResponse" },
      SEND_CHECK.name,
    );
    const unsent = objects.map((id) => this.#objects.get(id)).find(Boolean);
    if (!unsent || !error || !isAmong(SENDERS, frames[1])) return;
    log.add({
      kind: "header",
      text: `status ${unsent.status}`,
      error: files.showPlacesIn(error),
      origin: unsent.origin,
      isRoutine: false,
      isUnfinished: false,
    }, "others");
  }

  #latestResponse(status: number): StatusCause | undefined {
    const latest = this.#responses.get(status);
    const alternatives = [...this.#objects.values()]
      .filter((other) =>
        other !== latest && other.status === status && other.origin.leads.length > 0
      )
      .map(({ origin }) => origin);
    return latest && { ...latest, alternatives };
  }

  #causeAmong(objects: readonly string[], status: number): StatusCause | undefined {
    return objects.map((id) => this.#objects.get(id)).find((cause) => cause?.status === status);
  }
}
