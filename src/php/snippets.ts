import { type Bytes, toBytes } from "../bytes.ts";
import { stringLiteral } from "./literal.ts";

/** The PHP that we generate. Users' text enters it only through `quoted`. */

/** Holds a result between its evaluation and its reading. */
export const STASH = "$__xdbg";
export const STASH_SLOT = "$GLOBALS['__xdbg']";
export const CLEAR_STASH = `eval('unset($GLOBALS["__xdbg"]);')`;

export function quoted(text: string): string {
  return stringLiteral(toBytes(text));
}

/**
 * An expression that runs `body` out of reach of the application's error handler, and `onThrow`
 * with `$__xdbg_e` if it throws. `max` is a handler that does nothing; a closure would leak memory
 * at each pass of a loop.
 */
function guarded(body: string, onThrow: string, { handler = "'max'", after = "" } = {}): string {
  return `eval(${
    quoted(
      `\\set_error_handler(${handler});try{${body}}catch(\\Throwable $__xdbg_e){${onThrow}}` +
        `finally{unset($__xdbg_e);\\restore_error_handler();${after}}`,
    )
  })`;
}

/**
 * Evaluates `expression` in a closure, on copies of the variables that are then written back. Before
 * PHP 8.1, a nested eval crashes Xdebug in a frame that is calling a handler or a magic method.
 */
export function isolated(expression: string): string {
  const closure =
    `function(){\\extract(\\func_get_arg(0));$GLOBALS['__xdbg_value']=${expression};return \\get_defined_vars();}`;
  return `[\\extract((${closure})(\\get_defined_vars())),$GLOBALS['__xdbg_value'],(function(){unset($GLOBALS['__xdbg_value']);})()][1]`;
}

const DESCRIBE_THROWN = "\\get_class($__xdbg_e).': '.$__xdbg_e->getMessage()";

/** For our own expressions: null instead of any error. */
export function quietly(expression: string): string {
  return guarded(`return ${expression};`, "return null;");
}

/** The user's PHP, with the `use` lines that let it name classes as its file does. */
export interface UserCode {
  readonly code: string;
  readonly imports: string;
}

function returning(code: string): string {
  return `return (${code.replace(/[\s;]+$/, "")}\n);`;
}

function expressionOf({ code, imports }: UserCode): string {
  return `eval(${quoted(imports + returning(code))})`;
}

/** Gives `['value' => …]` or `['error' => …]`. */
export function attempt(code: UserCode): string {
  return guarded(
    `return ['value'=>${expressionOf(code)}];`,
    `return ['error'=>${DESCRIBE_THROWN}];`,
  );
}

const NOTES = "$GLOBALS['__xdbg_notes']";

/**
 * For one-off code, which may be statements. Gives the value, and leaves `error`, `warning` and
 * `output` for `TAKE_NOTES`.
 */
export function carefully({ code, imports }: UserCode): string {
  const probes = readingsOf(code).map((reading) =>
    `try{eval(${quoted(`if(0){${reading}\n}`)});${NOTES}['code']=${quoted(imports + reading)};` +
    `break;}catch(\\ParseError $__xdbg_e){}`
  );
  const choose = `${NOTES}=['code'=>${quoted(`${imports}${code}\n;`)}];do{${
    probes.join("")
  }}while(0);`;
  return guarded(
    `\\ob_start();${choose}return eval(${NOTES}['code']);`,
    `${NOTES}['error']=${DESCRIBE_THROWN};`,
    {
      handler:
        `static function($type,$text){if(\\error_reporting()!==4437)${NOTES}['warning']??=$text;}`,
      after: `unset(${NOTES}['code']);${NOTES}['output']=\\ob_get_clean();`,
    },
  );
}

export const TAKE_NOTES = `[${NOTES}??[],eval('unset($GLOBALS["__xdbg_notes"]);')][0]`;

/** The ways to get a value from `code`: as one expression, or from its last statement. */
function readingsOf(code: string): string[] {
  const trimmed = code.replace(/[\s;]+$/, "");
  // A cut inside a string or a block leaves the added bracket unbalanced, so it cannot parse.
  const cuts = trimmed.length > 4000 ? [] : [...trimmed.matchAll(/[;}]/g)].slice(-3).reverse();
  return [
    ...trimmed.length > 16_000 ? [] : [returning(trimmed)],
    ...cuts.map(({ index }) => trimmed.slice(0, index + 1) + returning(trimmed.slice(index + 1))),
  ];
}

const VERDICTS = "$GLOBALS['__xdbg_hits']";

/**
 * A breakpoint's condition, for the engine. It leaves its verdict (true, or what it threw) for
 * `verdicts`, so that a condition that made the engine stop is not evaluated a second time.
 */
export function condition(id: number, code: UserCode, stopsOnError: boolean): string {
  return guarded(
    `return ${expressionOf(code)}&&${VERDICTS}[${id}]=true;`,
    stopsOnError ? `${VERDICTS}[${id}]=${DESCRIBE_THROWN};return true;` : "return false;",
  );
}

/** Gives the verdicts by breakpoint id, evaluating the conditions that the engine has not. */
export function verdicts(conditions: readonly { id: number; php: string }[]): string {
  const missing = conditions.map(({ id, php }) => `isset(${VERDICTS}[${id}])||${php}`);
  return `[[${missing.join()}],${VERDICTS}??[],eval('unset($GLOBALS["__xdbg_hits"]);')][1]`;
}

/**
 * Follows as many of `keys` as are array keys or real properties, from the raw property tables, so
 * that no `__get`, hook or `offsetGet` runs. Gives the value reached, and leaves `followed` (-1 when
 * even the root is missing) and a string's `size` for `TAKE_NOTES`.
 */
export function follow(
  root: Bytes,
  keys: readonly Bytes[],
  slice: { at: number; length: number },
  builtin: BuiltinCall | undefined,
): string {
  const walker = `static function($v,$keys){$n=-1;foreach($keys as $k){
if(\\is_object($v)&&\\strncmp($k,'::$',3)===0){$all=(new \\ReflectionClass($v))->getStaticProperties();$k=\\substr($k,3);}
elseif(\\is_object($v)){$all=\\get_mangled_object_vars($v);
$names=[$k,"\\0*\\0$k","\\0".\\str_replace('::',"\\0",$k)];
for($c=\\get_class($v);$c;$c=\\get_parent_class($c))$names[]="\\0$c\\0$k";
foreach($names as $m)if(\\array_key_exists($m,$all)){$k=$m;break;}}
elseif(\\is_array($v))$all=$v;else break;
if(!\\array_key_exists($k,$all))break;$v=$all[$k];$n++;}
${NOTES}=['followed'=>$n];if($n<0)return null;if(!\\is_string($v))return $v;
${NOTES}['size']=\\strlen($v);return (string)\\substr($v,${slice.at},${slice.length});}`;
  const [table, first] = root === "$this" ? [ownObject(builtin), "this"] : rootTable(root);
  return quietly(`(${walker})(${table},[${[first, ...keys].map(stringLiteral).join()}])`);
}

/** The built-in function or method that a frame is in the middle of calling. */
export interface BuiltinCall {
  /** Without its class. */
  readonly name: string;
  readonly isMethod: boolean;
}

export function locals(builtin: BuiltinCall | undefined): string {
  return quietly(`\\get_defined_vars()+(${ownObject(builtin)})`);
}

/** Gives `['this' => …]` or `[]`. Inside a built-in method, `$this` is the built-in object. */
function ownObject(builtin: BuiltinCall | undefined): string {
  if (!builtin?.isMethod) return "isset($this)?['this'=>$this]:[]";
  return `(static function($trace){foreach($trace as $i=>$call)if($call['function']===${
    quoted(builtin.name)
  })
return isset($trace[$i+1]['object'])?['this'=>$trace[$i+1]['object']]:[];return [];})(\\debug_backtrace(3))`;
}

/** An array that holds the root, if it exists, and its key there. */
function rootTable(root: Bytes): [table: string, key: Bytes] {
  if (/^\$(GLOBALS|_(SERVER|GET|POST|FILES|COOKIE|SESSION|REQUEST|ENV))$/.test(root)) {
    return [`isset(${root})?[${root}]:[]`, "0"];
  }
  if (root.startsWith("$")) return ["\\get_defined_vars()", root.slice(1)];
  const [owner = "", member = ""] = root.split("::");
  const isRelative = /^(self|static|parent)$/.test(owner);
  const className = isRelative ? `${owner}::class` : stringLiteral(owner);
  if (member !== "") {
    const [getter, key] = member.startsWith("$")
      ? ["StaticProperties", member.slice(1)]
      : ["Constants", member];
    return [
      `\\class_exists(${className},false)?(new \\ReflectionClass(${className}))->get${getter}():[]`,
      key,
    ];
  }
  // Agents often leave out a variable's dollar sign.
  return [
    `\\defined(${className})?[${className}=>\\constant(${className})]:\\get_defined_vars()`,
    root,
  ];
}

/** Gives the value of a request header, or an empty string. */
export function requestHeader(name: string): string {
  return `$_SERVER["HTTP_${name.toUpperCase().replaceAll("-", "_")}"]??""`;
}
