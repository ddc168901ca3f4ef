import type { HookDispatcher } from "../project/dispatcher.ts";
import type { FrameworkCalls } from "../project/framework-calls.ts";
import type { Layout } from "../project/layout.ts";
import { DOCTRINE } from "./doctrine.ts";
import { DRUPAL } from "./drupal.ts";
import type { Framework } from "./framework.ts";
import { GUZZLE } from "./guzzle.ts";
import { JOOMLA } from "./joomla.ts";
import { LARAVEL } from "./laravel.ts";
import { LIVEWIRE } from "./livewire.ts";
import { MEDIAWIKI } from "./mediawiki.ts";
import { PHPUNIT } from "./phpunit.ts";
import { SLIM } from "./slim.ts";
import { SYMFONY } from "./symfony.ts";
import { WOOCOMMERCE } from "./woocommerce.ts";
import { WORDPRESS } from "./wordpress.ts";

export const FRAMEWORKS: readonly Framework[] = [
  WORDPRESS,
  WOOCOMMERCE,
  LARAVEL,
  LIVEWIRE,
  SYMFONY,
  DRUPAL,
  JOOMLA,
  MEDIAWIKI,
  SLIM,
  PHPUNIT,
  DOCTRINE,
  GUZZLE,
];

export const LAYOUTS: readonly Layout[] = FRAMEWORKS.flatMap(({ layouts }) => layouts ?? []);

export const DISPATCHERS: readonly HookDispatcher[] = FRAMEWORKS.flatMap(({ dispatchers }) =>
  dispatchers ?? []
);

export const FRAMEWORK_CALLS: FrameworkCalls = {
  dispatchers: DISPATCHERS,
  stages: FRAMEWORKS.flatMap(({ stages }) => stages ?? []),
  lastLookups: FRAMEWORKS.flatMap(({ lastLookups }) => lastLookups ?? []),
  settingReaders: FRAMEWORKS.flatMap(({ calls }) => calls?.settingReaders ?? []),
  switches: FRAMEWORKS.flatMap(({ switches }) => switches ?? []),
  copiers: FRAMEWORKS.flatMap(({ copiers }) => copiers ?? []),
  modelMakers: FRAMEWORKS.flatMap(({ modelMakers }) => modelMakers ?? []),
  fetchJoins: FRAMEWORKS.flatMap(({ fetchJoins }) => fetchJoins ?? []),
  bulkWrites: FRAMEWORKS.flatMap(({ bulkWrites }) => bulkWrites ?? []),
  storedRoutes: FRAMEWORKS.flatMap(({ storedRoutes }) => storedRoutes ?? []),
  keyedLists: FRAMEWORKS.flatMap(({ keyedLists }) => keyedLists ?? []),
  queryFilters: FRAMEWORKS.flatMap(({ queryFilters }) => queryFilters ?? []),
  cacheReaders: FRAMEWORKS.flatMap(({ cacheReaders }) => cacheReaders ?? []),
  cacheGetters: FRAMEWORKS.flatMap(({ cacheGetters }) => cacheGetters ?? []),
  cacheWriters: FRAMEWORKS.flatMap(({ cacheWriters }) => cacheWriters ?? []),
  queryOptions: FRAMEWORKS.flatMap(({ queryOptions }) => queryOptions ?? []),
  valueConversions: FRAMEWORKS.flatMap(({ valueConversions }) => valueConversions ?? []),
  keyMakers: FRAMEWORKS.flatMap(({ keyMakers }) => keyMakers ?? []),
  fieldGuards: FRAMEWORKS.flatMap(({ fieldGuards }) => fieldGuards ?? []),
  attributeDeclarers: FRAMEWORKS.flatMap(({ attributeDeclarers }) => attributeDeclarers ?? []),
  redirects: FRAMEWORKS.flatMap(({ redirects }) => redirects ?? []),
  localeLookups: FRAMEWORKS.flatMap(({ localeLookups }) => localeLookups ?? []),
  serviceFiles: FRAMEWORKS.flatMap(({ serviceFiles }) => serviceFiles ?? []),
  settingLookups: FRAMEWORKS.flatMap(({ settingLookups }) => settingLookups ?? []),
  pageLoops: FRAMEWORKS.flatMap(({ pageLoops }) => pageLoops ?? []),
  translators: FRAMEWORKS.flatMap(({ translators }) => translators ?? []),
  constraintGroups: FRAMEWORKS.flatMap(({ constraintGroups }) => constraintGroups ?? []),
  changeFinders: FRAMEWORKS.flatMap(({ changeFinders }) => changeFinders ?? []),
  stoppableLoops: FRAMEWORKS.flatMap(({ stoppableLoops }) => stoppableLoops ?? []),
  proxyPrefixes: FRAMEWORKS.flatMap(({ views = [] }) =>
    views.flatMap(({ classPrefix }) => classPrefix ?? [])
  ),
  vetoes: FRAMEWORKS.flatMap(({ vetoes }) => vetoes ?? []),
};
