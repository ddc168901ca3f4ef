/** Lines of the source that bear on a tracked text, though no value of the trace leads to them. */

import type { Place } from "../../project/place.ts";
import type { QuotedLine } from "./calls.ts";

/** A line of a template that did not run. `ran` has the same name, and lacks that line's text or key. */
export interface OverriddenTemplate extends QuotedLine {
  readonly ran: string;
}

/** The project lines that name the key under which a text was last seen, or else a similar one. */
export interface KeyReaders {
  readonly key: string;
  readonly isSimilar: boolean;
  /** `includer` is the line that included a template, and `uncalled` a block or function that never ran. */
  readonly lines: readonly (QuotedLine & {
    readonly includer?: QuotedLine;
    readonly uncalled?: string;
    readonly replaced?: ReplacedBlock;
  })[];
}

/** A layout's block that holds one which never ran, and the template's block that ran in its place. */
export interface ReplacedBlock {
  readonly name: string;
  readonly layout: Place;
  readonly by: QuotedLine;
}

/** The line at `place` ran a method of each of these classes in turn, or each of these callbacks, and the text went by them. */
export interface PipelineOrder {
  readonly place: Place;
  readonly names: readonly string[];
  /** The lines that name or add them, or give them a priority. */
  readonly lines: readonly QuotedLine[];
}
