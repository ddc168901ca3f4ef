import { PhpCode, Snippet } from "./snippet.ts";
import CODE_PHP from "./snippets/code.php" with { type: "text" };
import COMPILER_PHP from "./snippets/compiler.php" with { type: "text" };
import FRAMES_PHP from "./snippets/frames.php" with { type: "text" };
import LAST_ERRORS_PHP from "./snippets/last-errors.php" with { type: "text" };
import LOADS_PHP from "./snippets/loads.php" with { type: "text" };
import OBJECTS_PHP from "./snippets/objects.php" with { type: "text" };
import OUTPUT_PHP from "./snippets/output.php" with { type: "text" };
import PARENTS_PHP from "./snippets/parents.php" with { type: "text" };
import READER_PHP from "./snippets/reader.php" with { type: "text" };
import SENSITIVE_PHP from "./snippets/sensitive.php" with { type: "text" };
import VALUES_PHP from "./snippets/values.php" with { type: "text" };
import VIEWS_PHP from "./snippets/views.php" with { type: "text" };

/** Values may hold secrets, whole or cut, that are not known yet. */
const HOLDS_VALUES = { isConfidential: true };

export const FRAMES: Snippet = new Snippet("XdbgFrames", FRAMES_PHP);
/** What `static` stands for in the frame. It needs `FRAMES`. */
export const CALLED_CLASS: PhpCode = new PhpCode(
  "isset(\\XdbgFrames::current()['class'])?static::class:null",
);
const SENSITIVE = new Snippet("XdbgSensitive", SENSITIVE_PHP);
const OBJECTS = new Snippet("XdbgObjects", OBJECTS_PHP, { needs: [FRAMES, SENSITIVE] });
export const VIEWS: Snippet = new Snippet("XdbgViews", VIEWS_PHP, { needs: [OBJECTS] });
const VALUES: Snippet = new Snippet("XdbgValues", VALUES_PHP, { needs: [VIEWS] });
export const READER: Snippet = new Snippet("XdbgReader", READER_PHP, {
  needs: [VALUES],
  ...HOLDS_VALUES,
});
const OUTPUT = new Snippet("XdbgOutput", OUTPUT_PHP, { needs: [FRAMES] });
const LAST_ERRORS = new Snippet("XdbgLastErrors", LAST_ERRORS_PHP);
export const CODE: Snippet = new Snippet("XdbgCode", CODE_PHP, {
  needs: [READER, OUTPUT, LAST_ERRORS],
  ...HOLDS_VALUES,
});
export const COMPILER: Snippet = new Snippet("XdbgCompiler", COMPILER_PHP);
export const PARENTS: Snippet = new Snippet("XdbgParents", PARENTS_PHP);
export const LOADS: Snippet = new Snippet("XdbgLoads", LOADS_PHP, { needs: [CODE, COMPILER] });
