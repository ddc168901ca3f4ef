import { type Bytes, toBytes } from "../bytes.ts";
import { stringLiteral } from "./literal.ts";
import GUARD_PHP from "./snippets/guard.php" with { type: "text" };

/** PHP that goes into a call as it is. Never make one of a user's text. */
export class PhpCode {
  constructor(readonly code: string) {}

  static ofBytes(bytes: Bytes): PhpCode {
    return new PhpCode(stringLiteral(bytes));
  }
}

export type PhpArgument =
  | string
  | number
  | boolean
  | null
  | undefined
  | PhpCode
  | readonly PhpArgument[]
  | { readonly [key: string]: PhpArgument };

/** The variables of the frame in which a call is evaluated. */
export const LOCALS: PhpCode = new PhpCode("\\get_defined_vars()");

/** An argument as PHP writes it. This is the only way in which users' text enters our code. */
export function toPhp(argument: PhpArgument): string {
  if (argument instanceof PhpCode) return argument.code;
  if (typeof argument === "string") return stringLiteral(toBytes(argument));
  if (Array.isArray(argument)) return `[${argument.map(toPhp).join()}]`;
  if (typeof argument !== "object" || argument === null) return String(argument ?? null);
  const pairs = Object.entries(argument).map(([key, value]) => `${toPhp(key)}=>${toPhp(value)}`);
  return `[${pairs.join()}]`;
}

/** A `.php` file as `php -r` and `eval` take it. */
export function withoutOpenTag(source: string): string {
  return source.slice("<?php".length);
}

/** An expression, with the class that must have been declared for it. */
export interface SnippetCall {
  readonly snippet: Snippet;
  readonly code: string;
}

export interface SnippetOptions {
  /** The other classes that this one calls. */
  readonly needs?: readonly Snippet[];
  /**
   * Xdebug gives evaluated code no frames, which makes it quick, but a profile then takes its calls
   * for the script's. Code from a nested `eval` has frames.
   */
  readonly hasFrames?: boolean;
  /** What its methods return stays out of the log. */
  readonly isConfidential?: boolean;
}

/** A file of `snippets/`: one class of static methods, to be declared in the debugged process. */
export class Snippet {
  readonly className: string;
  /** All classes that must be declared for it, and then itself. */
  readonly withNeeds: readonly Snippet[];
  /** An expression that declares the class, unless a parent process or an earlier session has. */
  readonly declaration: string;
  readonly isConfidential: boolean | undefined;
  readonly #hasFrames: boolean;

  constructor(
    className: string,
    source: string,
    { needs = [], hasFrames = false, isConfidential }: SnippetOptions = {},
  ) {
    const body = withoutOpenTag(source);
    const declare = hasFrames ? `eval(${toPhp(body)})` : `(static function(){${body}})()`;
    this.className = className;
    this.withNeeds = [...new Set(needs.flatMap(({ withNeeds }) => withNeeds)), this];
    this.isConfidential = isConfidential;
    this.#hasFrames = hasFrames;
    this.declaration = `\\class_exists('${className}',false)||${declare}`;
  }

  /** For `Engine.call`. The method may return null, scalars and arrays of those. */
  call(method: string, ...values: readonly PhpArgument[]): SnippetCall {
    const code = GUARD.bareCall("call", [this.className, method], values);
    return { snippet: this, code: this.#hasFrames ? `eval(${toPhp(`return ${code};`)})` : code };
  }

  /** The plain expression, for a method that guards itself, such as a breakpoint's condition. */
  bareCall(method: string, ...values: readonly PhpArgument[]): string {
    return `\\${this.className}::${method}(${values.map(toPhp).join()})`;
  }
}

export const GUARD: Snippet = new Snippet("XdbgGuard", GUARD_PHP);
