import * as z from "zod";

/** Arguments that several tools share. Each word of a description is paid for in every conversation. */

export const DEFAULT_TIMEOUT_MS = 30_000;
/** A traced run is ten times slower. Clients give up after a minute. */
export const TRACED_TIMEOUT_MS = 45_000;
export const MAX_TIMEOUT_MS = 3_600_000;

export const text = z.string().regex(/\S/, "must not be empty");
export const positive = z.int().min(1);
/** 0 means the default. */
export const timeoutMs = z.int().min(0).max(MAX_TIMEOUT_MS).optional();
export const stackDepth = z.int().min(0).optional();
export const page = positive.optional();
export const searchText = z.string().trim().max(1000).optional();

export const launchOptions = {
  breakpoints: z.array(text).optional(),
  log: z.array(text).optional(),
  stopOnEntry: z.boolean().optional(),
  stopOnException: z.union([z.boolean(), text]).optional(),
  record: z.string().optional(),
  trace: z.boolean().optional(),
  track: searchText,
  others: z.boolean().optional(),
  timeoutMs,
};

/** Described once, on `request`. */
export const describedLaunchOptions = {
  ...launchOptions,
  breakpoints: launchOptions.breakpoints.describe(
    '"src/Cart.php:42", "src/Cart.php:42 if $sum < 0" or "App\\Cart::total". Blade and Twig lines too',
  ),
  log: launchOptions.log.describe(
    'Print values at each pass, never pausing: "src/Cart.php:42 sku={$line->sku} sum={$sum}"',
  ),
  stopOnException: launchOptions.stopOnException.describe(
    "true: pause at throws that reach project code; or a class name",
  ),
  record: launchOptions.record.describe(
    "A function, method or file: keep its every statement for history",
  ),
  trace: launchOptions.trace.describe(
    "Keep every call for trace. Gives the deciding code, and more of it beside track",
  ),
  track: launchOptions.track.describe(
    "Start here: the wrong text or number as shown, or the missing or unsaved one. Traces, and gives the code that made or lost it",
  ),
  others: launchOptions.others.describe("Also debug connections this run did not cause"),
};
