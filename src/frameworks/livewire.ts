import type { Framework } from "./framework.ts";

const VALIDATION = [
  "withValidatorCallback",
  "rulesFromOutside",
  "messagesFromOutside",
  "validationAttributesFromOutside",
];

export const LIVEWIRE: Framework = {
  name: "Livewire",
  // The browser takes the event to its listeners, in a later request.
  dispatchers: [{
    kind: "event",
    fires: /^Livewire\\Component::dispatch$/,
    nameAt: [0],
    relays: /^$/,
    helpers: /./,
  }],
  redirects: ["Livewire\\Component::redirect"],
  views: [{
    classes: [],
    marks: ["__id", "__name"],
    restWithout: ["__id", "__name", "listeners", "attributes", ...VALIDATION],
  }, {
    classes: [],
    marks: ["propertyName", "component", "rulesFromOutside"],
    restWithout: ["propertyName", "component", ...VALIDATION],
  }],
};
