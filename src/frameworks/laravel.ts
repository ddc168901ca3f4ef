import type { Framework } from "./framework.ts";

export const LARAVEL: Framework = {
  name: "Laravel",
  dispatchers: [{
    kind: "event",
    fires: /^Illuminate\\Events\\Dispatcher::dispatch$/,
    nameAt: [0],
    relays:
      /\\Dispatcher::invokeListeners$|^\{closure\} .*Events\/Dispatcher\.php$|^call_user_func/,
    helpers: /^Illuminate\\Events\\Dispatcher::/,
    stopsOnFalse: true,
    adds: { function: /^Illuminate\\Events\\Dispatcher::listen$/, callbackAt: 1 },
    removes: { function: /^Illuminate\\Events\\Dispatcher::forget$/, callbackAt: 1 },
  }, {
    kind: "middleware",
    fires: /^Illuminate\\\w+\\Pipeline::then$/,
    nameAt: [],
    relays: /^\{closure\} .*Pipeline\/Pipeline\.php$/,
    helpers: /^Illuminate\\\w+\\(Pipeline|Container|Application)::/,
    lists: /^Illuminate\\\w+\\Pipeline::through$/,
  }],
  layouts: [{ marker: "artisan", vendor: ["bootstrap/cache", "storage/framework/cache"] }],
  throws: {
    handlers: [
      "Illuminate\\Pipeline\\Pipeline->",
      "Illuminate\\Routing\\Route->run",
      "Illuminate\\Foundation\\Http\\Kernel->handle",
      "Illuminate\\Foundation\\Console\\Kernel->handle",
      "Illuminate\\Queue\\Worker->runJob",
    ],
    // Laravel tries to decrypt every cookie, our own XDEBUG_SESSION too.
    routine: [{
      className: "Illuminate\\Contracts\\Encryption\\DecryptException",
      caughtIn: "Illuminate\\Cookie\\Middleware\\EncryptCookies->decrypt",
    }],
    afterResponse: ["Illuminate\\Foundation\\Http\\Kernel->terminate"],
    details: {
      "Illuminate\\Validation\\ValidationException": ["validator", "messages", "messages"],
    },
  },
  calls: {
    wrappers: [
      "Illuminate\\Database\\",
      "Illuminate\\Http\\",
      "Illuminate\\Routing\\Redirector::",
      "Illuminate\\Routing\\ResponseFactory::",
      "Illuminate\\Filesystem\\",
      "GuzzleHttp\\",
    ],
    handovers: [
      "Illuminate\\Pipeline\\Pipeline::{closure}",
      "Illuminate\\Foundation\\Http\\Kernel::",
      "Illuminate\\Foundation\\Console\\Kernel::handle",
      "Illuminate\\Foundation\\Console\\Kernel::terminate",
      "Illuminate\\Foundation\\Application::handle",
    ],
    housekeeping: [
      "Illuminate\\Cache\\",
      "Illuminate\\Log\\",
      "Illuminate\\Session\\",
      "Illuminate\\View\\Compilers\\",
      "Illuminate\\Foundation\\AliasLoader::",
      "Monolog\\",
    ],
    closureOwners: ["Illuminate\\Routing\\RouteFileRegistrar"],
    statusSetters: [{
      classes: [
        "Illuminate\\Http\\Response",
        "Illuminate\\Http\\JsonResponse",
        "Illuminate\\Http\\RedirectResponse",
      ],
      method: "setStatusCode",
      statusAt: [0],
    }],
    errorLists: {
      "Illuminate\\Validation\\ValidationException": ["validator", "messages", "messages"],
    },
  },
};
