import type { Capture } from "../../host/capture.ts";
import type { Container } from "../../host/container.ts";
import { type Exchange, type Header, type HttpRequest, sendRequest } from "../../host/http.ts";
import { type Exit, type RunningProcess, startOnHost } from "../../host/process.ts";

export const TOKEN_HEADER = "X-Xdbg";

export type Trigger =
  | { readonly kind: "request"; readonly request: HttpRequest }
  | {
    readonly kind: "command";
    readonly command: string;
    readonly cwd?: string;
    readonly onHost?: boolean;
  }
  | { readonly kind: "listen"; readonly background: boolean };

/** Something that a run does in PHP besides debugging it, such as profiling. */
export interface Instrument {
  /** Xdebug modes that a command needs besides `debug`. */
  readonly modes: readonly string[];
  readonly xdebugConfig: string;
  attach(evaluate: (php: string) => Promise<string | undefined>): Promise<void>;
}

export interface Firing {
  readonly token: string;
  readonly port: number;
  readonly triggerValue: string | undefined;
  readonly container: Container;
  /** The address that we listen on. */
  readonly host: string;
  readonly root: string;
  readonly instrument: Instrument | undefined;
}

interface UnderWay {
  /** The output grows until then. */
  readonly finished: Promise<void>;
  end(): Promise<void>;
}

export interface RequestAction extends UnderWay {
  readonly kind: "request";
  readonly exchange: Exchange;
  error: string | undefined;
}

export interface CommandAction extends UnderWay {
  readonly kind: "command";
  readonly stdout: Capture;
  readonly stderr: Capture;
  exit: Exit | undefined;
}

export type Action = RequestAction | CommandAction;

/** Tools built on composer/xdebug-handler restart PHP without Xdebug unless they are told not to. */
const KEEP_XDEBUG = Object.fromEntries(
  [
    "COMPOSER",
    "PHPSTAN",
    "PSALM",
    "DRUSH",
    "PHP_CS_FIXER",
    "RECTOR",
    "INFECTION",
    "BEHAT",
    "PHPMD",
    "PHAN",
  ]
    .map((tool) => [`${tool}_ALLOW_XDEBUG`, "1"]),
);

export function fire(trigger: Trigger, firing: Firing): Action | undefined {
  if (trigger.kind === "listen") return undefined;
  if (trigger.kind === "request") return send(trigger.request, firing);
  if (trigger.onHost) {
    return follow(startOnHost(trigger.command, { cwd: trigger.cwd ?? firing.root }));
  }
  const { token, port, triggerValue = "xdbg", container, host, instrument } = firing;
  const localHost = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  const process = container.start({
    command: trigger.command,
    cwd: trigger.cwd,
    env: {
      ...KEEP_XDEBUG,
      XDEBUG_MODE: ["debug", ...instrument?.modes ?? []].join(),
      XDEBUG_SESSION: triggerValue,
      ...instrument && { XDEBUG_TRIGGER: triggerValue },
      DBGP_COOKIE: token,
    },
    xdebugConfig: [
      `client_port=${port}`,
      container.isLocal && `client_host=${localHost}`,
      instrument?.xdebugConfig,
    ]
      .filter(Boolean).join(" "),
  });
  return follow(process, () => container.endMarked(token));
}

function follow(process: RunningProcess, endInside?: () => Promise<void>): Action {
  const action: CommandAction = {
    kind: "command",
    stdout: process.stdout,
    stderr: process.stderr,
    exit: undefined,
    finished: process.exited.then((exit) => {
      action.exit = exit;
    }),
    async end(): Promise<void> {
      await Promise.all([endInside?.(), process.end()]);
    },
  };
  return action;
}

function send(request: HttpRequest, { token, triggerValue, instrument }: Firing): Action {
  const names = instrument ? ["XDEBUG_SESSION", "XDEBUG_TRIGGER"] : ["XDEBUG_SESSION"];
  const headers = withCookies(
    request.headers.filter(([name]) => !/^x-xdbg$/i.test(name)),
    names,
    triggerValue ?? "xdbg",
  );
  const exchange = sendRequest({ ...request, headers: [...headers, [TOKEN_HEADER, token]] });
  const action: RequestAction = {
    kind: "request",
    exchange,
    error: undefined,
    finished: exchange.finished.then(({ error }) => {
      action.error = error;
    }),
    async end(): Promise<void> {
      exchange.abort();
      await exchange.finished;
    },
  };
  return action;
}

/** Adds the cookies that the caller has not given, in one header: servers treat a second one unevenly. */
function withCookies(
  headers: readonly Header[],
  names: readonly string[],
  value: string,
): Header[] {
  const isCookie = ([name]: Header): boolean => name.toLowerCase() === "cookie";
  const given = headers.filter(isCookie).map(([, text]) => text.replace(/[;\s]+$/, "")).filter(
    Boolean,
  ).join("; ");
  const added = names.filter((name) => !new RegExp(`(^|;)\\s*${name}=`).test(given))
    .map((name) => `${name}=${encodeURIComponent(value)}`);
  return [...headers.filter((header) => !isCookie(header)), [
    "Cookie",
    [given, ...added].filter(Boolean).join("; "),
  ]];
}
