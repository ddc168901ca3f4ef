/** Calls from project code that failed, and said so only by their result. */

import { partsRead } from "../../php/source/routine-statements.ts";
import { isCompound, textOf, type Value } from "../../php/value.ts";
import { compiledPlace } from "../../project/place.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { describeWithResult } from "../flow/returns.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

/** The built-ins for which `false` is a failure, and not an answer. */
const FAILS_WITH_FALSE = new RegExp(
  `^(${
    [
      "file(_get_contents|_put_contents|size|mtime)?|f(open|write|putcsv|lock)|readfile|realpath",
      "mkdir|rmdir|unlink|rename|copy|touch|chmod|opendir|scandir|tempnam|move_uploaded_file",
      "json_encode|unserialize|base64_decode|hex2bin|iconv\\w*|mb_convert_encoding|gz\\w+|parse_(url|ini_\\w+)",
      "preg_(match(_all)?|split|grep)|simplexml_load_\\w+|DOMDocument::(load|save)\\w*|ZipArchive::\\w+",
      "strtotime|mktime|date_create\\w*|DateTime(Immutable)?::(createFromFormat|modify)|\\w+Formatter::(format|parse)\\w*",
      "curl_exec|fsockopen|stream_socket_client|(mb_send_)?mail|set(raw)?cookie|session_start|ini_set|setlocale",
      "openssl_(en|de)crypt|openssl_sign|image(createfrom\\w+|jpeg|png|webp)|getimagesize|apcu_(store|add)",
      "PDO::(query|exec|prepare|commit)|PDOStatement::execute|pg_(connect|query\\w*|execute)|SQLite3::(query|exec|prepare)",
      "mysqli(_|::)(query|prepare|(real_)?connect|commit)|mysqli_stmt(_|::)execute",
    ].join("|")
  })$`,
);
const FAILS_WITH_NULL = /^(json_decode|preg_replace(_callback(_array)?)?|preg_filter|shell_exec)$/;
/** Vendor functions that are told to do something, so that `false` says that they did not. */
const COMMAND_WORD =
  /^(save|update|insert|delete|remove|create|store|put|write|send|mail|query|replace|commit|move|copy|upload|schedule|unschedule|register|attempt)$/;
/** A name with one of these before its verb asks for something, and `false` is the answer. */
const QUESTION_WORD =
  /^(is|are|was|has|have|can|may|should|must|needs?|supports?|allows?|did|doing|get|in)$/;
/** For these, 0 is the number of rows, or the id of what was not made. */
const COUNTS =
  /^(update|delete|increment|decrement|executestatement|\w*insert_\w+|\w*update_post)$/;
const STORES_OR_SENDS =
  /put|write|mkdir|rename|copy|move_|mail|curl|sock|cookie|^(PDO|pg_|SQLite3|mysqli)/;
/** These give false when nothing was cached, which is what their caller wants. */
const UNCACHES = /delete_\w*transient|cache_delete/;
const ERROR_CLASS = /Error$/;
const MAX_EXAMINED = 5000;
const MAX_INFERRED = 100;

/** The position of the word that makes a name a command, or -1. */
function verbPosition({ name }: Callee): number {
  const words = name.replace(/.*[:\\]/, "").replace(/([a-z])(?=[A-Z])/g, "$1_").toLowerCase().split(
    "_",
  ).filter(Boolean);
  const position = words.findIndex((word) => COMMAND_WORD.test(word) || QUESTION_WORD.test(word));
  const isQuestion = QUESTION_WORD.test(words[position] ?? "") ||
    /^(exists|allowed|enabled)$/.test(words.at(-1) ?? "");
  return isQuestion ? -1 : position;
}

/** In `if (user_wants_mail())` the late verb is a noun, and the caller asks a question. */
async function isAsked(trace: Trace, call: number): Promise<boolean> {
  const callee = trace.callee(call);
  if (callee.kind === "builtin" || trace.tracedResult(call) !== "FALSE") return false;
  if (verbPosition(callee) < (callee.name.includes("::") ? 1 : 2)) return false;
  const caller = await routineOf(trace, trace.parent(call));
  return caller !== undefined && statementOf(trace, caller, call)?.kind === "condition";
}

/** `@filemtime($path)` is how PHP code asks whether a file is there. */
function onlyLooksForFile(trace: Trace, call: number): boolean {
  const { name } = trace.callee(call);
  const { path, line } = compiledPlace(trace.site(call));
  return /^file(mtime|size)$/.test(name) &&
    trace.source(path)?.line(line).includes(`@${name}`) === true;
}

/** `json_decode($text) ?? $text` only tries whether the text is JSON. */
async function fallsBackToArgument(trace: Trace, call: number): Promise<boolean> {
  const { kind, shortName } = trace.callee(call);
  const caller = kind === "builtin" && await routineOf(trace, trace.parent(call));
  const statement = caller && statementOf(trace, caller, call);
  return (statement ? partsRead(statement) : []).some((part) => {
    const [first, second] = part.kind === "choice" && part.tests.length === 0 ? part.options : [];
    return first?.kind === "call" && first.name === shortName &&
      first.args[0]?.code === second?.code;
  });
}

/** A text that one format did not fit was parsed by another, later in the same function. */
function isParsedLater(trace: Trace, call: number): boolean {
  const callee = trace.callee(call);
  const text = trace.tracedArguments(call)[1];
  return /createFromFormat|create_\w*from_format/.test(callee.name) &&
    trace.callsOf((other) => other === callee, { from: call, to: trace.after(trace.parent(call)) })
      .some((later) =>
        trace.tracedArguments(later)[1] === text && trace.tracedResult(later) !== "FALSE"
      );
}

/** `!@mkdir($path) && !is_dir($path)` only wants the folder to be there. */
function hasFolderAlready(trace: Trace, call: number): boolean {
  const next = trace.after(call);
  return trace.callee(call).name === "mkdir" && next <= trace.count &&
    trace.callee(next).name === "is_dir" && trace.tracedResult(next) === "TRUE" &&
    trace.tracedArguments(next)[0] === trace.tracedArguments(call)[0];
}

/** WordPress also gives false for an option that has the value already. */
function wasStoredAlready(trace: Trace, call: number): boolean {
  const [, value] = trace.tracedArguments(call);
  return trace.callee(call).name === "update_option" &&
    trace.children(call).some((child) =>
      trace.callee(child).name === "get_option" && trace.tracedResult(child) === value
    );
}

function isFailure(trace: Trace, call: number, result: Value | undefined): boolean {
  const { kind, name, shortName } = trace.callee(call);
  if (result && isCompound(result)) {
    // A filter hands on the object in which its callbacks are to gather errors.
    return ERROR_CLASS.test(result.className) &&
      !trace.tracedArguments(call).includes(trace.tracedResult(call) ?? "");
  }
  const text = result?.kind === "scalar" ? result.text : undefined;
  if (kind !== "builtin") {
    return text === "false" && verbPosition(trace.callee(call)) >= 0 && !UNCACHES.test(shortName) ||
      text === "0" && COUNTS.test(shortName);
  }
  if (/^(b:0;|null)$/.test(textOf(trace.argument(call, 0)) ?? "")) return false;
  return text === (FAILS_WITH_NULL.test(name) ? "null" : "false");
}

/** The error object that a call made as its last act, which it then most likely returned. */
function errorMadeLast(trace: Trace, call: number): number | undefined {
  const last = [...trace.children(call)].at(-1);
  const [className = "", method] = last === undefined ? [] : trace.callee(last).name.split("::");
  return method === "__construct" && ERROR_CLASS.test(className) ? last : undefined;
}

/** Parsing and looking for a file often fail on purpose. Storing and sending do not. */
function isGrave(trace: Trace, call: number): boolean {
  const { kind, name, shortName } = trace.callee(call);
  return kind === "builtin"
    ? STORES_OR_SENDS.test(name)
    : !/^(remove|delete|unschedule)_|_(delete|remove)/.test(shortName);
}

export async function failedResults(trace: Trace): Promise<SilentFailure[]> {
  const candidates = trace.callsOf((callee) =>
    callee.kind === "builtin"
      ? FAILS_WITH_FALSE.test(callee.name) || FAILS_WITH_NULL.test(callee.name)
      : callee.kind === "function" && !trace.isProjectCallee(callee)
  );
  const bySite = new Map<string, SilentFailure>();
  const left = { examined: MAX_EXAMINED, inferred: MAX_INFERRED };
  for (const number of candidates) {
    if (!trace.isFromProject(number)) continue;
    const traced = trace.tracedResult(number);
    const isCommand = traced === undefined && verbPosition(trace.callee(number)) >= 0;
    if (!isCommand && !/^(FALSE|NULL|0|class \S*Error .*)$/.test(traced ?? "")) continue;
    if (left.examined-- <= 0) break;
    await trace.giveWay();
    const call = isCommand && left.inferred-- > 0
      ? await describeWithResult(trace, number)
      : describeCall(trace, number);
    const made = isCommand && !call.result ? errorMadeLast(trace, number) : undefined;
    if (!made && !isFailure(trace, number, call.result)) continue;
    const excuses = [onlyLooksForFile, isParsedLater, hasFolderAlready, wasStoredAlready];
    if (excuses.some((isExcused) => isExcused(trace, number))) continue;
    if (await isAsked(trace, number) || await fallsBackToArgument(trace, number)) continue;
    const site = `${call.name} ${call.place.line} ${call.place.path}`;
    const known = bySite.get(site) ??
      {
        call,
        count: 0,
        isGrave: isGrave(trace, number),
        fault: {
          kind: "result",
          error: made === undefined ? undefined : describeCall(trace, made),
        },
      };
    const hasOtherArguments = known.hasOtherArguments ||
      !trace.hasSameArguments(known.call.number, number);
    bySite.set(site, { ...known, count: known.count + 1, hasOtherArguments });
  }
  return [...bySite.values()];
}
