import type { Exit } from "../../host/process-tree.ts";
import { type RunningProcess, startOnHost } from "../../host/process.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { OtherService } from "../../project/services.ts";
import type { CommandResult, CommandSpec } from "../api.ts";
import { mergeModes, withUsualModes } from "./command-modes.ts";
import type { DialOptions, Trigger } from "./trigger.ts";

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

/** A shell line with a job in the background, or a program that starts several at once. */
const RUNS_SIDE_BY_SIDE = /(?<![&>|])&(?![&>])|\b(xargs|parallel)\s/;

/** A shell command in the container, or one on the host that makes some other PHP connect. */
export class CommandTrigger implements Trigger {
  readonly tokenCarrier: "environment" | undefined;
  readonly isPassive = false;
  readonly repeats = false;
  readonly persists: boolean;
  readonly isConcurrent: boolean;
  readonly ownsProcesses = true;
  readonly #spec: CommandSpec;
  readonly #codebase: Codebase;
  readonly #service: OtherService | undefined;
  #process: RunningProcess | undefined;
  /** The token by which the command's processes are found in the container. */
  #token: string | undefined;
  #exit: Exit | undefined;

  constructor(spec: CommandSpec, codebase: Codebase, service?: OtherService) {
    this.tokenCarrier = spec.onHost ? undefined : "environment";
    this.persists = spec.background ?? false;
    this.isConcurrent = RUNS_SIDE_BY_SIDE.test(spec.command);
    this.#spec = spec;
    this.#codebase = codebase;
    this.#service = service;
  }

  get streams(): Trigger["streams"] {
    return { stderr: this.#process?.stderr, stdout: this.#process?.stdout };
  }

  get result(): CommandResult {
    return { kind: "command", exit: this.#exit, hasFailed: this.#exit?.code !== 0 };
  }

  start(options: DialOptions): Promise<void> {
    const { command, cwd: given, onHost } = this.#spec;
    const paths = this.#service?.paths?.own ?? this.#codebase.paths;
    const cwd = given === undefined ? undefined : paths.resolve(given);
    this.#process = onHost
      ? startOnHost(command, { cwd: cwd ? paths.toHost(cwd) ?? cwd : options.settings.root })
      : this.#startInContainer(cwd, options);
    return this.#process.exited.then((exit) => {
      this.#exit = exit;
    });
  }

  async end(): Promise<void> {
    const { container } = this.#service ?? this.#codebase;
    await Promise.all([this.#token && container.endMarked(this.#token), this.#process?.end()]);
  }

  #startInContainer(
    cwd: string | undefined,
    { token, port, clientHost, settings, engineSettings }: DialOptions,
  ): RunningProcess {
    const { container } = this.#service ?? this.#codebase;
    const { triggerValue = "xdbg" } = settings;
    this.#token = token;
    const ours = ["debug", ...engineSettings.flatMap(({ modes }) => modes)];
    const { line, mode } = mergeModes(this.#spec.command, ours);
    const hasSh = !container.isLocal || Deno.build.os !== "windows";
    return container.start({
      command: hasSh ? withUsualModes(line, mode) : line,
      cwd,
      env: {
        ...KEEP_XDEBUG,
        ...!hasSh && { XDEBUG_MODE: mode },
        XDEBUG_SESSION: triggerValue,
        ...engineSettings.some(({ needsTrigger }) => needsTrigger) &&
          { XDEBUG_TRIGGER: triggerValue },
        DBGP_COOKIE: token,
      },
      xdebugConfig: [
        `client_port=${port}`,
        // A child that starts while the port is closed would print "Could not connect", which fails tests.
        "log_level=0",
        clientHost && `client_host=${clientHost}`,
        ...engineSettings.map(({ config }) => config),
      ].filter(Boolean).join(" "),
    });
  }
}
