/** An exception's class or an error's type, such as `Warning`, with its message. */
export interface Thrown {
  readonly className: string;
  readonly message: string;
}

/** Xdebug's names for the PHP errors that end a script, and for those that do not. */
export const FATAL_ERRORS: readonly string[] = [
  "Fatal error",
  "Parse error",
  "Recoverable fatal error",
];
export const MILD_ERRORS: readonly string[] = ["Warning", "Notice", "Deprecated"];

export function isFatal({ className }: Thrown): boolean {
  return FATAL_ERRORS.includes(className);
}

/** An error of PHP's, fatal or not, as opposed to an exception. */
export function isPhpError(thrown: Thrown): boolean {
  return isFatal(thrown) || MILD_ERRORS.includes(thrown.className);
}

/** The words of PHP from 8.3, and of Xdebug's `develop` mode, for calls that nest too deeply. */
const STACK_OVERFLOW =
  /^(Maximum call stack size|Maximum function nesting level|Xdebug has detected a possible infinite loop)/;

export function isStackOverflow({ className, message }: Thrown): boolean {
  return className === "Error" && STACK_OVERFLOW.test(message);
}
