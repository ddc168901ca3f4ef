import type { Framework } from "./framework.ts";

const PROXY_PREFIX = /^.*\\__CG__\\/;
const IDENTIFIERS = /^(id|u[ul]id|code|\w+(Id|_id))$/;
const ENTITY_MAKER = "Doctrine\\ORM\\UnitOfWork::createEntity";
const PDO_DRIVER = "Doctrine\\DBAL\\Driver\\PDO\\";
const FILTERS = "Doctrine\\ORM\\Query\\FilterCollection";

export const DOCTRINE: Framework = {
  name: "Doctrine",
  dispatchers: [{
    kind: "event",
    fires: /^Doctrine\\ORM\\Event\\ListenersInvoker::invoke$/,
    nameAt: [1],
    relays: /ListenersInvoker::invoke$/,
    helpers: /::(dispatchEvent|resolve)$/,
  }, {
    kind: "event",
    fires:
      /^(Doctrine\\Common\\|Symfony\\Bridge\\Doctrine\\ContainerAware)EventManager::dispatchEvent$/,
    nameAt: [0],
    relays: /EventManager::dispatchEvent$/,
    helpers: /EventManager::|EventArgs::getEmptyInstance$/,
  }],
  throws: {
    queryWrappers: [
      ...["exec", "prepare", "query"].map((method) => `${PDO_DRIVER}Connection->${method}`),
      `${PDO_DRIVER}Statement->execute`,
    ],
  },
  switches: [{
    switchers: [`${FILTERS}::disable`, `${FILTERS}::suspend`],
    restorers: [`${FILTERS}::enable`, `${FILTERS}::restore`],
    mayStay: true,
  }],
  queryFilters: [{ method: "addfilterconstraint", enabler: `${FILTERS}::enable` }],
  keyedLists: [{
    maker: "Doctrine\\ORM\\UnitOfWork::loadCollection",
    keyedBy: "Doctrine\\ORM\\PersistentCollection::hydrateSet",
    takesKey: true,
    needsMix: false,
    reason: "the collection is mapped with indexBy",
  }],
  changeFinders: [{
    method: "Doctrine\\ORM\\UnitOfWork::computeChangeSet",
    changes: "$changeSet",
    scheduler: "Doctrine\\ORM\\UnitOfWork::scheduleForInsert",
    flusher: "Doctrine\\ORM\\UnitOfWork::commit",
    beforeWrites: /::(computeChangeSets|dispatchOnFlushEvent)$|::(pre|on)Flush$/,
    comparer: "Doctrine\\ORM\\UnitOfWork::computeChangeSets",
    entityMaker: ENTITY_MAKER,
    remover: "Doctrine\\ORM\\UnitOfWork::scheduleForDelete",
    ownCalls: /^Doctrine\\ORM\\(UnitOfWork|Internal)\b/,
  }],
  fetchJoins: [{
    query: "Doctrine\\ORM\\Query::setDQL",
    filler: "Doctrine\\ORM\\Internal\\Hydration\\ObjectHydrator::initRelatedCollection",
    fieldAt: 2,
    aliasAt: 3,
    entityMaker: ENTITY_MAKER,
    forgetters: ["Doctrine\\ORM\\UnitOfWork::clear", "Doctrine\\ORM\\UnitOfWork::refresh"],
  }],
  views: [{
    classes: ["Doctrine\\Common\\Collections\\ArrayCollection"],
    items: "elements",
  }, {
    classes: ["Doctrine\\ORM\\PersistentCollection"],
    items: "collection.elements",
    states: [{ path: "initialized", is: ["false"], state: "not loaded" }],
  }, {
    // A proxy extends the entity, so only its marks tell it.
    classes: [],
    marks: ["__isInitialized__"],
    classPrefix: PROXY_PREFIX,
    identifiers: IDENTIFIERS,
    restWithout: ["__isInitialized__", "__initializer__", "__cloner__"],
    states: [{ path: "__isInitialized__", is: ["false"], state: "not loaded" }],
  }, {
    // From Doctrine 3 a proxy is one of Symfony's lazy ghosts, whose two lowest states are unloaded.
    classes: [],
    marks: ["lazyObjectState"],
    classPrefix: PROXY_PREFIX,
    identifiers: IDENTIFIERS,
    restWithout: ["lazyObjectState"],
    states: [{ path: "lazyObjectState.status", is: ["1", "2"], state: "not loaded" }],
  }, {
    classes: ["Doctrine\\ORM\\QueryBuilder"],
    fields: {
      where: ["dqlParts.where", "_dqlParts.where"],
      parts: ["dqlParts", "_dqlParts"],
      parameters: "parameters",
      firstResult: ["firstResult", "_firstResult"],
      maxResults: ["maxResults", "_maxResults"],
    },
  }, {
    classes: ["Base", "Select", "Andx", "Orx", "GroupBy"].map((name) =>
      `Doctrine\\ORM\\Query\\Expr\\${name}`
    ),
    items: "parts",
  }, {
    classes: ["Doctrine\\ORM\\Query"],
    fields: {
      dql: "dql",
      parameters: "parameters",
      firstResult: "firstResult",
      maxResults: "maxResults",
    },
  }, {
    classes: ["Doctrine\\ORM\\EntityManager"],
    restWithout: [],
    quiet: "all",
    isService: true,
  }],
};
