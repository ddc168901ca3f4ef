import type { Engine } from "../../dbgp/engine.ts";
import { withoutOpenTag } from "../../php/snippet.ts";
import FILTER_PHP from "../../php/scripts/coverage-filter.php" with { type: "text" };

const SET_FILTER = `(static function(){${withoutOpenTag(FILTER_PHP)}})()`;

/**
 * PHPUnit fails on coverage of a file that is none. A filter counts only for code that is compiled
 * after it, so this must come before the first snippet is declared.
 */
export function keepOutOfCoverage(engine: Engine): void {
  engine.evaluate(SET_FILTER).catch(() => {});
}
