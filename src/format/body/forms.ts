import { hint } from "../../audience.ts";
import { clip, firstRows, lines } from "../text.ts";
import { elementsIn, type HtmlElement, type HtmlNode, textBlocks } from "./html.ts";

/** A form, with what a request needs to submit it. */
export interface PageForm {
  readonly form: HtmlElement;
  readonly controls: readonly HtmlElement[];
}

const CONTROLS = new Set(["input", "select", "textarea", "button"]);
const LONGEST_FIELD_LIST = 900;
const LONGEST_VALUE = 80;
const FIELDS_NAMED = 8;
const HIDDEN_FIELDS_NAMED = 3;

export function formsIn(nodes: HtmlNode[]): PageForm[] {
  const isControl = ({ name, attribs }: HtmlElement): boolean =>
    CONTROLS.has(name) && !!attribs.name && !("disabled" in attribs);
  const named = Map.groupBy(elementsIn(nodes, isControl), ({ attribs }) => attribs.form);
  return elementsIn(nodes, ({ name }) => name === "form").map((form) => ({
    form,
    // A control's `form` attribute puts it in that form, wherever it stands.
    controls: [
      ...elementsIn(form.children, (each) => isControl(each) && !("form" in each.attribs)),
      ...form.attribs.id ? named.get(form.attribs.id) ?? [] : [],
    ],
  }));
}

export function isHiddenField({ attribs }: HtmlElement): boolean {
  return attribs.type?.toLowerCase() === "hidden";
}

export function isPasswordField({ attribs }: HtmlElement): boolean {
  return attribs.type?.toLowerCase() === "password";
}

/** A control that a visitor fills in, as opposed to a hidden field or a button. */
export function isEntryField({ name, attribs }: HtmlElement): boolean {
  return name !== "button" && !/^(hidden|submit|button|reset|image)$/i.test(attribs.type ?? "");
}

function formatTarget({ attribs }: HtmlElement, longestAction: number): string {
  return [
    clip(attribs.method || "get", 10).toUpperCase(),
    clip(attribs.action || "(to this page)", longestAction),
    /multipart/i.test(attribs.enctype ?? "") && "(multipart)",
  ].filter(Boolean).join(" ");
}

/** One line for a page's summary, with the fields' names and none of their values. */
export function nameForm({ form, controls }: PageForm): string {
  const namesOf = (fields: readonly HtmlElement[], most: number): string => {
    const names = new Set(fields.map(({ attribs }) => clip(attribs.name ?? "", 30)));
    return firstRows([...names], most, (more) => `${more} more`).join(", ");
  };
  const hidden = namesOf(controls.filter(isHiddenField), HIDDEN_FIELDS_NAMED);
  return `form ${formatTarget(form, 80)}: ${namesOf(controls.filter(isEntryField), FIELDS_NAMED)}${
    hidden && `; hidden: ${hidden}${hint(' (output with find "<form")', "")}`
  }`;
}

/** The hidden fields are whole, decoded and in JSON, so that they can go into a request as they are. */
export function formatForm({ form, controls }: PageForm): string {
  const fields = Map.groupBy(controls.filter(isHiddenField), (field) => field.attribs.name);
  const hidden = [...fields].map(([name, same]) => {
    const values = same.map((field) => field.attribs.value ?? "");
    return `${JSON.stringify(name)}:${JSON.stringify(values.length > 1 ? values : values[0])}`;
  });
  const visible = Map.groupBy(
    controls.filter((control) => !isHiddenField(control)),
    (control) => control.attribs.name,
  );
  const others = [...visible].map(([name, same]) => {
    const values = same.flatMap(submittedValues).map((value) =>
      JSON.stringify(clip(value, LONGEST_VALUE))
    );
    return values.length > 0 ? `${name}=${values.join("|")}` : name;
  });
  const { id } = form.attribs;
  return lines(
    `form${id ? `#${clip(id, 100)}` : ""} ${formatTarget(form, 900)}`,
    hidden.length > 0 && `  hidden: {${hidden.join()}}`,
    others.length > 0 && `  other fields: ${clip(others.join(", "), LONGEST_FIELD_LIST)}`,
  );
}

/** The fields that a visitor fills in, each as `name=value`. */
export function fieldValuesIn(page: HtmlNode[]): string[] {
  return formsIn(page).flatMap(({ controls }) => controls.filter(isEntryField))
    .flatMap((field) => submittedValues(field).map((value) => `${field.attribs.name}=${value}`));
}

/** What a browser would send for a control as the page has it. A password is never shown. */
function submittedValues(control: HtmlElement): string[] {
  const { name, attribs } = control;
  const type = attribs.type?.toLowerCase() ?? "";
  if (name === "textarea") return textBlocks([control]);
  if (name === "select") {
    const options = elementsIn(control.children, (each) => each.name === "option");
    const chosen = options.filter((option) => "selected" in option.attribs);
    return (chosen.length > 0 || "multiple" in attribs ? chosen : options.slice(0, 1))
      .map((option) => option.attribs.value ?? textBlocks([option]).join(" "));
  }
  if (type === "checkbox" || type === "radio") {
    return "checked" in attribs ? [attribs.value ?? "on"] : [];
  }
  return attribs.value && type !== "password" ? [attribs.value] : [];
}
