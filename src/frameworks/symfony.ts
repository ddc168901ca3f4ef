import type { Framework } from "./framework.ts";

const inHttpFoundation = (name: string): string => `Symfony\\Component\\HttpFoundation\\${name}`;

const RESOLVERS = "Symfony\\Component\\HttpKernel\\Controller\\ArgumentResolver\\";
const PAYLOAD_RESOLVER = `${RESOLVERS}RequestPayloadValueResolver::onKernelControllerArguments`;
const ENTITY_RESOLVER = "Symfony\\Bridge\\Doctrine\\ArgumentResolver\\EntityValueResolver::resolve";

/** Laravel's request extends Symfony's. Both fill `method` and `requestUri` only on first use. */
export const REQUEST_FIELDS = {
  method: ["method", "server.parameters.REQUEST_METHOD"],
  requestUri: ["requestUri", "server.parameters.REQUEST_URI"],
  query: "query.parameters",
  request: "request.parameters",
  files: "files.parameters",
  headers: "headers.headers",
  cookies: "cookies.parameters",
} as const;

export const SYMFONY: Framework = {
  name: "Symfony",
  stages: {
    startsWork: /(HttpKernel::handleRaw|Command::run)$/,
    isWork: /(Controller::(?!__construct)\w+|(Command|Job)::execute)$/,
    loads: /::(initializeContainer|initializeBundles)$/,
  },
  // Any other PSR-14 dispatcher has this form too.
  dispatchers: [{
    kind: "event",
    fires: /^(?!Illuminate\\).*(Dispatcher|EventManager)\w*::dispatch$/,
    nameAt: [1, 0],
    relays:
      /::(dispatch|callListeners)$|WrappedListener::__invoke$|^\{closure\} .*Dispatcher\w*\.php$|^(call_user_func|Closure::__invoke)/,
    helpers: /::(getListenersForEvent|(before|after)Dispatch|p(re|ost)Process)$/,
    passesEvent: true,
    stoppedByRoutine: ["kernel.exception", "kernel.view"],
    adds: {
      function: /Dispatcher::addListener$/,
      callbackAt: 1,
      priority: { at: 2, usual: 0, isHighestFirst: true },
    },
    removes: { function: /Dispatcher::removeListener$/, callbackAt: 1 },
  }],
  constraintGroups: [{
    adder: "Symfony\\Component\\Validator\\Mapping\\GenericMetadata::addConstraint",
    finder: "Symfony\\Component\\Validator\\Mapping\\GenericMetadata::findConstraints",
    usualGroup: "Default",
    objectChecker:
      "Symfony\\Component\\Validator\\Validator\\RecursiveContextualValidator::validateObject",
    filler:
      "Symfony\\Component\\Form\\Extension\\Core\\DataAccessor\\PropertyPathAccessor::setValue",
    mark: "Component\\Validator\\Constraints",
  }],
  cacheReaders: /^Symfony\\Component\\Cache\\Adapter\\\w+Adapter::get$/,
  cacheGetters: /^Symfony\\Component\\Cache\\Adapter\\\w+Adapter::getItem$/,
  cacheWriters: /^Symfony\\Component\\Cache\\Adapter\\\w+Adapter::save$/,
  serviceFiles: ["config/services.yaml", "config/services.yml", "config/services.xml"],
  translators: ["Symfony\\Component\\Translation\\Translator::trans"],
  layouts: [{ marker: "bin/console", vendor: ["var/cache"] }],
  throws: {
    handlers: [
      "Symfony\\Component\\HttpKernel\\HttpKernel->handle",
      "Symfony\\Component\\Console\\Application->run",
    ],
    // The console first binds the arguments before it knows the command, which fails for most.
    routine: [
      { caughtIn: "Symfony\\Component\\Console\\Application->doRun" },
      // A form reads each field of a new object, and takes one that is not yet set for null.
      {
        className: "Error",
        caughtIn:
          "Symfony\\Component\\Form\\Extension\\Core\\DataAccessor\\PropertyPathAccessor->getPropertyValue",
        message: /must not be accessed before initialization$/,
      },
      // Forms and the serializer try each name that a getter or a setter might have.
      ...["Reflection", "PhpDoc", "PhpStan"].map((kind) => ({
        className: "ReflectionException",
        caughtIn: `Symfony\\Component\\PropertyInfo\\Extractor\\${kind}Extractor->`,
      })),
    ],
    selfExplaining: [
      "Symfony\\Component\\HttpKernel\\EventListener\\RouterListener->onKernelRequest",
      "Symfony\\Component\\Security\\Http\\Firewall\\AccessListener->authenticate",
      ENTITY_RESOLVER.replace("::", "->"),
      PAYLOAD_RESOLVER.replace("::", "->"),
    ],
    afterResponse: ["Symfony\\Component\\HttpKernel\\HttpKernel->terminate"],
  },
  refusals: {
    "Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController::denyAccessUnlessGranted":
      "voter",
    "Symfony\\Component\\Security\\Http\\EventListener\\IsGrantedAttributeListener::onKernelControllerArguments":
      "isGranted",
    "Symfony\\Component\\Security\\Http\\Firewall\\AccessListener::authenticate": "accessControl",
    [ENTITY_RESOLVER]: "controllerArguments",
    [PAYLOAD_RESOLVER]: "controllerArguments",
    [`${RESOLVERS}QueryParameterValueResolver::resolve`]: "controllerArguments",
  },
  calls: {
    wrappers: [
      "Doctrine\\DBAL\\",
      "Doctrine\\ORM\\",
      "Symfony\\Bridge\\Doctrine\\Middleware\\",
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
    vendors: ["symfony", "doctrine", "twig", "composer"],
    exits: ["dd"],
    refusedEffects: [{
      kind: "violation",
      signal: "Symfony\\Component\\Validator\\ConstraintViolation::__construct",
      text: "$message",
      subject: "$propertyPath",
    }, {
      kind: "violation",
      refuser: "Symfony\\Component\\Form\\Extension\\Csrf\\",
      signal: "Symfony\\Component\\Form\\FormError::__construct",
      text: "$message",
    }],
    mailSinks: [{
      method: "Symfony\\Component\\Mailer\\Transport\\NullTransport::send",
      fate: "the null transport discarded it",
    }],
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
  views: [{
    classes: ["Symfony\\Component\\HttpFoundation\\Request"],
    marks: ["query", "request", "server", "cookies", "acceptableContentTypes"],
    fields: { ...REQUEST_FIELDS, attributes: "attributes.parameters", content: "content" },
    quiet: ["headers", "cookies"],
  }, {
    classes: ["Symfony\\Component\\HttpFoundation\\Response"],
    marks: ["statusText", "statusCode", "version", "charset"],
    fields: {
      statusCode: "statusCode",
      location: "headers.headers.location.0",
      exception: "exception",
      content: "content",
      cookies: "headers.cookies",
      headers: "headers.headers",
    },
    quiet: ["headers"],
  }, {
    classes: ["ParameterBag", "InputBag", "ServerBag", "FileBag"].map(inHttpFoundation),
    items: "parameters",
  }, {
    classes: ["HeaderBag", "ResponseHeaderBag"].map(inHttpFoundation),
    items: "headers",
  }, {
    classes: [
      "Symfony\\Component\\Console\\Input\\Input",
      "Symfony\\Component\\Console\\Input\\ArgvInput",
    ],
    fields: { arguments: "arguments", options: "options" },
  }, {
    classes: [inHttpFoundation("Session\\Session")],
    fields: { flashes: "data._symfony_flashes" },
    members: ["data._sf2_attributes"],
    states: [{ path: "storage.started", is: ["false"], state: "not open" }],
  }, {
    classes: ["Symfony\\Component\\Form\\Form"],
    fields: {
      name: ["name", "config.name"],
      submitted: "submitted",
      errors: "errors",
      extraData: "extraData",
      data: "modelData",
      children: "children.elements",
    },
    indexed: "children.elements",
  }, {
    classes: ["Symfony\\Component\\Form\\FormError"],
    fields: { message: "message", cause: "cause" },
    quiet: ["cause"],
  }, {
    classes: ["Symfony\\Component\\Validator\\ConstraintViolationList"],
    items: "violations",
  }, {
    classes: ["Symfony\\Component\\Validator\\ConstraintViolation"],
    fields: { propertyPath: "propertyPath", message: "message", invalidValue: "invalidValue" },
    quiet: ["invalidValue"],
  }, {
    // These hang on every controller, event and command, and are never the point.
    classes: [
      "Symfony\\Component\\Console\\Output\\ConsoleOutput",
      "Symfony\\Component\\DependencyInjection\\Argument\\ServiceLocator",
      "Symfony\\Component\\HttpKernel\\HttpKernel",
    ],
    restWithout: [],
    quiet: "all",
    isService: true,
  }],
};
