/** The rows of the sections that follow a tracked text's origins. */

import { Buffer, isUtf8 } from "node:buffer";
import { toText } from "../../bytes.ts";
import type { EffectsReport } from "../../debugger/api.ts";
import { textOf, type Value } from "../../php/value.ts";
import type { KeyReaders, PipelineOrder } from "../../trace/answers/source-lines.ts";
import type {
  Alteration,
  Crossing,
  Receiver,
  Selection,
  Sighting,
} from "../../trace/answers/track.ts";
import { isSamePlace } from "../../project/place.ts";
import { at, clip } from "../text.ts";
import { focusOnDifference } from "../changes.ts";
import { foundNoRow } from "../queries.ts";
import {
  fullPlace,
  PlaceNames,
  shortName,
  showCall,
  showCode,
  showValue,
  showWrite,
  times,
} from "./parts.ts";
import { describeCrossing } from "./origins.ts";

export function formatOrder({ place, names, lines }: PipelineOrder): string[] {
  const places = new PlaceNames();
  return [
    `${places.of(place)} ran in turn ${clip(names.map(shortName).join(", "), 200)}${
      lines.length > 0 ? ". Named at:" : ""
    }`,
    ...lines.map(({ place, code }) => ` ${places.of(place)}  ${showCode(code)}`),
  ];
}

export function formatKeyReaders({ key, isSimilar, lines }: KeyReaders): string[] {
  return [
    isSimilar
      ? `Its key is "${key}". A similar name stands at:`
      : `Its key "${key}" is also named at:`,
    ...lines.flatMap(({ place, code, includer, uncalled, replaced }) => [
      `${at(place)}  ${showCode(code)}${
        uncalled ? `  ⇒ in ${uncalled}, which has no traced call` : ""
      }`,
      ...replaced
        ? [
          `← ${at(replaced.by.place)}  ${showCode(replaced.by.code)}  ⇒ ran instead of block ${
            clip(replaced.name, 60)
          } at ${at(replaced.layout)}, which prints that block`,
        ]
        : [],
      ...includer ? [`← ${at(includer.place)}  ${showCode(includer.code)}`] : [],
    ]),
  ];
}

export function exitRow(
  exit: Crossing & { readonly count: number },
  effects: EffectsReport,
): string {
  const isEmpty = foundNoRow(effects, toText(textOf(exit.query?.sql) ?? ""));
  return `${exit.channel}: ${describeCrossing(exit)}${times(exit.count)}${
    isEmpty ? "  ⇒ no row" : ""
  }  ${fullPlace({ place: exit.call.lead ?? exit.call.place })}`;
}

export function alterationRow(alteration: Alteration): string {
  const { call, name, code, key, isKey, before, after, count, isGuess, isInVendor } = alteration;
  const change = !after
    ? `${showValue(before, 50)} was dropped`
    : before.kind === "object"
    ? `${showValue(before, 60)} → ${showValue(after, 60)}`
    : focusOnDifference(before, after, 100).join(" → ");
  // PHP's escaping functions give nothing for a text that is not UTF-8.
  const encoding = isBroken(before) === isBroken(after)
    ? ""
    : isBroken(before)
    ? " (it was not valid UTF-8)"
    : " (no longer valid UTF-8)";
  const { addedBy } = alteration;
  const added = addedBy
    ? `\n← added to the hook at ${at(addedBy.place)}  ${showCode(addedBy.code)}`
    : "";
  const what = code ? showCode(code) : `${shortName(name ?? "")}()`;
  return `${fullPlace(alteration)}  ${what}  ⇒ ${
    isKey ? "the key " : key === undefined ? "" : `${clip(toText(key), 60)}: `
  }${change}${encoding}${isInVendor ? ` by ${shortName(name ?? "")}` : ""}${
    alteration.list ? ` (see the model's ${alteration.list})` : ""
  }${times(count)}${isGuess ? " (perhaps of another object)" : ""}  #${call}${added}`;
}

function isBroken(value: Value | undefined): boolean {
  return value?.kind === "string" && value.bytes.length === value.size && !value.isSizeUnknown &&
    !isUtf8(Buffer.from(value.bytes, "latin1"));
}

export function receiverRow({ call, thinning }: Receiver): string {
  const place = call.home ?? call.place;
  const site = call.lead ?? call.place;
  const lead = site.isProject && !isSamePlace(site, place) ? site : undefined;
  const row = `${showCall(call, 70)}  ${new PlaceNames().withLead({ place, lead })}`;
  if (!thinning) return row;
  const { by, code, given, kept } = thinning;
  return `${row}\n← ${at(by.place)}  ${showCode(code)}  ⇒ ${
    shortName(by.name)
  } gave back ${kept} for ${given}  #${by.number}`;
}

export function selectionRow(selection: Selection): string {
  if (selection.kind === "skip") {
    const { place, code, fields, call } = selection;
    const values = fields.map(({ name, value }) =>
      `${clip(toText(name), 40)} = ${showValue(value, 40)}`
    ).join(", ");
    return `${at(place)}  ${showCode(code)}${values && `  ⇒ its ${values}`}  #${call}`;
  }
  const { call } = selection;
  return `${at(call.home ?? call.place)}  ${showCall(call, 100)}`;
}

export function sightingRow(sighting: Sighting): string {
  if (sighting.kind === "write") {
    const { write, value } = sighting;
    const isWhole = write.value?.kind === value.kind;
    return `${isWhole ? "" : `${showValue(value, 80)} in `}${
      showWrite(write, isWhole ? 80 : 40)
    }  ${fullPlace(write)}  #${write.call}`;
  }
  const { call, value, kind } = sighting;
  const isPlain = (kind === "result" ? [call.result] : call.args).some((each) =>
    JSON.stringify(each) === JSON.stringify(value)
  );
  const held = isPlain
    ? ""
    : `${showValue(value, 80)} in the ${kind === "result" ? "result" : "arguments"} of `;
  return `${held}${showCall(call, isPlain ? 80 : 30)}  ${fullPlace(call)}`;
}
