import { readCaptured, type View } from "../../../php/page.ts";
import type { Lookup } from "../../../php/path.ts";
import type { Entry } from "../../../php/value.ts";
import type { Frame } from "../../../project/place.ts";
import type { ScopeName, ThrowRecord } from "../../api.ts";
import { checkDepth, type Inspectable } from "../../session/inspector.ts";

/** A throw's snapshot, which can be explored as a paused script can. */
export class ThrowSnapshot implements Inspectable {
  readonly record: ThrowRecord;

  constructor(record: ThrowRecord) {
    this.record = record;
  }

  /** The depth of the nearest project frame. */
  get focus(): number {
    return this.record.snapshots.keys().next().value ?? 0;
  }

  frames(): Promise<readonly Frame[]> {
    return Promise.resolve(this.record.frames);
  }

  variables(depth: number, scope: ScopeName): Promise<readonly Entry[] | undefined> {
    checkDepth(this.record.frames, depth);
    return Promise.resolve(
      scope === "locals" ? this.record.snapshots.get(depth)?.variables : undefined,
    );
  }

  async read(name: string, depth: number, view: View): Promise<Lookup> {
    const variables = await this.variables(depth, "locals");
    return variables ? readCaptured(variables, name, view) : "not captured";
  }
}
