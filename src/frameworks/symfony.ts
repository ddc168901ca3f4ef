import type { Framework } from "./framework.ts";

export const SYMFONY: Framework = {
  name: "Symfony",
  // Any other PSR-14 dispatcher has this form too.
  dispatchers: [{
    kind: "event",
    fires: /(Dispatcher|EventManager)\w*::dispatch$/,
    nameAt: [1, 0],
    relays:
      /::(dispatch|callListeners)$|WrappedListener::__invoke$|^\{closure\} .*Dispatcher\w*\.php$|^(call_user_func|Closure::__invoke)/,
    helpers: /::(getListenersForEvent|(before|after)Dispatch|p(re|ost)Process)$/,
    passesEvent: true,
    adds: { function: /Dispatcher::addListener$/, callbackAt: 1 },
    removes: { function: /Dispatcher::removeListener$/, callbackAt: 1 },
  }],
  layouts: [{ marker: "bin/console", vendor: ["var/cache"] }],
  throws: {
    handlers: [
      "Symfony\\Component\\HttpKernel\\HttpKernel->handle",
      "Symfony\\Component\\Console\\Application->run",
    ],
    // The console first binds the arguments before it knows the command, which fails for most.
    routine: [{ caughtIn: "Symfony\\Component\\Console\\Application->doRun" }],
    afterResponse: ["Symfony\\Component\\HttpKernel\\HttpKernel->terminate"],
  },
  calls: {
    wrappers: [
      "Doctrine\\DBAL\\",
      "Doctrine\\ORM\\",
      "Symfony\\Component\\HttpFoundation\\",
      "Symfony\\Component\\Filesystem\\",
      "Symfony\\Component\\HttpClient\\",
      "Symfony\\Component\\Process\\",
    ],
    handovers: [
      "Symfony\\Component\\HttpKernel\\Kernel::",
      "Symfony\\Component\\Console\\Application::run",
    ],
    housekeeping: [
      "Symfony\\Component\\Cache\\",
      "Symfony\\Component\\Config\\",
      "Symfony\\Component\\Console\\Terminal::",
      "Symfony\\Component\\HttpKernel\\Log\\",
      "Doctrine\\Common\\Proxy\\",
      "Doctrine\\ORM\\Proxy\\",
      "Twig\\Cache\\",
    ],
    exits: ["dd"],
    statusSenders: ["Symfony\\Component\\HttpFoundation\\Response::sendHeaders"],
    statusSetters: [{
      classes: [
        "Symfony\\Component\\HttpFoundation\\Response",
        "Symfony\\Component\\HttpFoundation\\JsonResponse",
        "Symfony\\Component\\HttpFoundation\\RedirectResponse",
        "Symfony\\Component\\HttpFoundation\\StreamedResponse",
        "Symfony\\Component\\HttpFoundation\\BinaryFileResponse",
      ],
      method: "setStatusCode",
      statusAt: [0],
    }],
  },
};
