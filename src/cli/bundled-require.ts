import process from "node:process";

// Bundled CommonJS libraries require Node's own modules. `deno bundle` gives them a `require` by
// patching its minified output, and for some minified names that patch silently does not apply.
Object.assign(globalThis, { require: process.getBuiltinModule });
