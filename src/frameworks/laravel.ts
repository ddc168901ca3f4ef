import type { Framework } from "./framework.ts";
import { REQUEST_FIELDS } from "./symfony.ts";

export const LARAVEL: Framework = {
  name: "Laravel",
  stages: {
    startsWork:
      /(Controller::callAction|(Controller|Callable)Dispatcher::dispatch|Route::runCallable)$/,
    isWork: /(Command|Job)::(handle|__invoke)$/,
    loads: /::bootstrapWith$|^\{closure\} .*Configuration\/ApplicationBuilder\.php$/,
  },
  dispatchers: [{
    kind: "event",
    fires: /^Illuminate\\Events\\Dispatcher::dispatch$/,
    nameAt: [0],
    relays:
      /\\Dispatcher::invokeListeners$|^\{closure\} .*Events\/Dispatcher\.php$|^call_user_func/,
    helpers: /^Illuminate\\Events\\Dispatcher::/,
    stopsOnFalse: true,
    addsByClass: true,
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
  middlewareRelay: /^Illuminate\\\w+\\Pipeline->.*\{closure\}$/,
  layouts: [{ marker: "artisan", vendor: ["bootstrap/cache", "storage/framework/cache"] }],
  throws: {
    handlers: [
      "Illuminate\\Pipeline\\Pipeline->",
      "Illuminate\\Routing\\Route->run",
      "Illuminate\\Foundation\\Http\\Kernel->handle",
      "Illuminate\\Foundation\\Console\\Kernel->handle",
      "Illuminate\\Queue\\Worker->runJob",
    ],
    queryWrappers: ["Illuminate\\Database\\Connection->runQueryCallback"],
    // A dependency that cannot be built becomes its parameter's default.
    swallowers: ["Illuminate\\Container\\Container->resolveClass"],
    // Laravel tries to decrypt every cookie, our own XDEBUG_SESSION too.
    routine: [{
      className: "Illuminate\\Contracts\\Encryption\\DecryptException",
      caughtIn: "Illuminate\\Cookie\\Middleware\\EncryptCookies->decrypt",
    }],
    afterResponse: ["Illuminate\\Foundation\\Http\\Kernel->terminate"],
    telling: ["Illuminate\\Auth\\Access\\Gate->authorize"],
    helpers: ["abort", "abort_if", "abort_unless", "Illuminate\\Foundation\\Application->abort"],
    selfExplaining: [
      "Illuminate\\Routing\\ImplicitRouteBinding::resolveForRoute",
      "Illuminate\\Auth\\Middleware\\Authenticate->unauthenticated",
      "Illuminate\\Routing\\AbstractRouteCollection->requestMethodNotAllowed",
      "Illuminate\\Foundation\\Http\\FormRequest->failedValidation",
    ],
    details: {
      "Illuminate\\Validation\\ValidationException": ["validator", "messages", "messages"],
    },
    jobFailure: { method: "fail", receiver: "Illuminate\\Queue\\Events\\JobFailed::__construct" },
  },
  refusals: {
    "Illuminate\\Routing\\ImplicitRouteBinding::resolveForRoute": "matchedRoute",
    "Illuminate\\Auth\\Middleware\\Authenticate::unauthenticated": "matchedRoute",
    "Illuminate\\Routing\\Middleware\\ValidateSignature::handle": "matchedRoute",
    "Illuminate\\Routing\\Middleware\\ThrottleRequests::handleRequest": "matchedRoute",
    "Illuminate\\Auth\\Access\\Response::authorize": "gate",
    "Illuminate\\Auth\\Access\\Response::deny": "gate",
    "Illuminate\\Foundation\\Http\\FormRequest::failedAuthorization": "formRequest",
    "Illuminate\\Foundation\\Http\\FormRequest::failedValidation": "formRules",
  },
  lastLookups: [
    { method: "getRelationValue" },
    { method: "throwMissingAttributeExceptionIfApplicable" },
    { method: "getAttributeFromArray", needsList: true },
  ],
  vetoes: [{
    check: "Illuminate\\Foundation\\Bus\\PendingDispatch::shouldDispatch",
    meaning: "the job was not queued, as it does not get its unique lock",
  }, {
    check: "Illuminate\\Notifications\\NotificationSender::shouldSendNotification",
    meaning: "the notification was not sent, as its shouldSend or a listener said no",
  }],
  copiers:
    /^Illuminate\\(Support|Database\\Eloquent)\\Collection::(merge|concat|filter|reject|where\w*|sort\w*|unique|values|reverse|except|only|take|slice)$/,
  modelMakers: ["Illuminate\\Database\\Eloquent\\Builder::getModels"],
  bulkWrites: Object.entries({
    update: ["saving", "updating", "updated", "saved"],
    delete: ["deleting", "deleted"],
  }).map(([method, events]) => ({
    method: `Illuminate\\Database\\Eloquent\\Builder::${method}`,
    events: events.map((event) => `eloquent.${event}: `),
    modelSetter: "Illuminate\\Database\\Eloquent\\Builder::setModel",
    ofOneModel: /::(save|performDeleteOnModel|runSoftDelete|touch\w*|incrementOrDecrement\w*)$/,
  })),
  keyedLists: [{
    maker: "Illuminate\\Database\\Eloquent\\Collection::merge",
    keyedBy: "Illuminate\\Database\\Eloquent\\Model::getKey",
    takesKey: false,
    needsMix: true,
    reason: "merge() goes by a model's id, whatever its class",
  }],
  keyMakers: ["Illuminate\\Support\\Collection::keyBy"],
  cacheReaders: /^Illuminate\\Cache\\Repository::(remember(Forever)?|flexible)$/,
  cacheGetters: /^Illuminate\\Cache\\Repository::get$/,
  cacheWriters: /^Illuminate\\Cache\\Repository::(put(Many)?|forever)$/,
  stoppableLoops: [
    "Illuminate\\Support\\Collection::each",
    "Illuminate\\Support\\LazyCollection::each",
    "Illuminate\\Database\\Eloquent\\Builder::each",
    "Illuminate\\Database\\Query\\Builder::each",
  ],
  fieldGuards: [
    { method: "fillablefromarray", list: "$fillable" },
    { method: "getarrayableitems", list: "$hidden or $visible" },
  ],
  attributeDeclarers: [
    {
      method: "casts",
      resultClass: "Illuminate\\Database\\Eloquent\\Casts\\Attribute",
      merger: /::mergeAttributes?FromClassCasts$/,
      reader: /::getAttribute(s|FromArray)?$/,
    },
  ],
  translators: ["Illuminate\\Translation\\Translator::get"],
  localeLookups: [{ method: "Illuminate\\Translation\\Translator::getLine", localeAt: 2 }],
  settingLookups: [{
    method: "Illuminate\\Config\\Repository::get",
    test: "Illuminate\\Support\\Arr::exists",
    setter: "Illuminate\\Config\\Repository::set",
    folder: "config",
  }],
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
    // These insert, and update the row if it is there already.
    probes: [
      "Illuminate\\Cache\\DatabaseStore::put",
      "Illuminate\\Cache\\DatabaseStore::add",
      "Illuminate\\Cache\\DatabaseLock::acquire",
    ],
    settingReaders: ["Illuminate\\Cache\\", "Illuminate\\Session\\DatabaseSessionHandler::"],
    vendors: ["laravel", "illuminate"],
    exits: [
      "Illuminate\\Support\\Collection::dd",
      "Illuminate\\Database\\Eloquent\\Collection::dd",
      "Illuminate\\Support\\LazyCollection::dd",
      "Illuminate\\Support\\Stringable::dd",
      "Illuminate\\Http\\Request::dd",
      "Illuminate\\Testing\\TestResponse::dd",
    ],
    mailSinks: [{
      method: "Illuminate\\Mail\\Transport\\LogTransport::send",
      fate: "the log mailer only wrote it to the log",
    }],
    denials: ["Illuminate\\Auth\\Access\\Response::deny"],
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
  },
  views: [{
    classes: ["Illuminate\\Database\\Eloquent\\Model"],
    marks: ["primaryKey", "attributes", "original"],
    members: ["attributes", "relations"],
    saved: { original: "original", casts: "casts" },
    quietList: "hidden",
    loadsByMethod: true,
    hasMagicMembers: true,
    states: [{ path: "exists", is: ["false"], state: "not in the database" }],
  }, {
    classes: ["Illuminate\\Support\\Collection", "Illuminate\\Database\\Eloquent\\Collection"],
    items: "items",
  }, {
    classes: [
      "Illuminate\\Pagination\\AbstractPaginator",
      "Illuminate\\Pagination\\LengthAwarePaginator",
    ],
    fields: { currentPage: "currentPage", perPage: "perPage", total: "total", items: "items" },
    indexed: "items.items",
  }, {
    classes: ["Illuminate\\Http\\Resources\\Json\\JsonResource"],
    fields: { resource: "resource" },
    indexed: "resource.attributes",
    showsAdded: true,
  }, {
    classes: ["Illuminate\\Http\\Request"],
    marks: ["convertedFiles", "routeResolver"],
    fields: { ...REQUEST_FIELDS, json: "json.parameters" },
    quiet: ["headers", "cookies"],
    hasMagicMembers: true,
  }, {
    classes: ["Illuminate\\Testing\\TestResponse"],
    fields: {
      statusCode: "baseResponse.statusCode",
      location: "baseResponse.headers.headers.location.0",
      exception: "baseResponse.exception",
      content: "baseResponse.content",
      headers: "baseResponse.headers.headers",
    },
    quiet: ["headers"],
  }, {
    classes: ["Illuminate\\Http\\Client\\Response"],
    fields: { response: "response", decoded: "decoded" },
  }, {
    classes: ["Illuminate\\Routing\\Route"],
    fields: { methods: "methods", uri: "uri", parameters: "parameters", action: "action" },
  }, {
    classes: ["Carbon\\CarbonPeriod"],
    fields: {
      start: "startDate",
      end: "endDate",
      interval: "dateInterval",
      recurrences: "recurrences",
    },
  }, {
    classes: ["Carbon\\CarbonInterval"],
    fields: { y: "y", m: "m", d: "d", h: "h", i: "i", s: "s", invert: "invert", days: "days" },
  }, {
    classes: ["Illuminate\\Support\\MessageBag"],
    items: "messages",
  }, {
    classes: ["Illuminate\\Support\\ViewErrorBag"],
    members: ["bags"],
  }, {
    classes: ["Illuminate\\Support\\Fluent"],
    members: ["attributes"],
  }, {
    classes: ["Illuminate\\Session\\Store"],
    items: "attributes",
  }, {
    classes: ["Illuminate\\View\\View"],
    fields: { view: "view", data: "data" },
  }, {
    classes: ["Illuminate\\Validation\\Validator"],
    fields: { messages: "messages.messages", data: "data", rules: "initialRules" },
  }, {
    classes: ["Illuminate\\Database\\Query\\Builder"],
    fields: {
      from: "from",
      columns: "columns",
      wheres: "wheres",
      joins: "joins",
      groups: "groups",
      havings: "havings",
      orders: "orders",
      limit: "limit",
      offset: "offset",
    },
  }, {
    classes: ["Illuminate\\Database\\Eloquent\\Builder"],
    fields: { query: "query", eagerLoad: "eagerLoad", scopes: "scopes" },
  }, {
    // These are in scope in every route, provider and template, and are never the point.
    classes: [
      "Illuminate\\Foundation\\Application",
      "Illuminate\\Auth\\AuthManager",
      "Illuminate\\Routing\\RouteCollection",
      "Illuminate\\Routing\\RouteFileRegistrar",
      "Illuminate\\View\\Factory",
    ],
    restWithout: [],
    quiet: "all",
    isService: true,
  }],
};
