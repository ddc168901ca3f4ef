import type { HookDispatcher } from "../project/dispatcher.ts";
import type { Layout } from "../project/layout.ts";
import type { StagePatterns } from "../project/stages.ts";
import { DOCTRINE } from "./doctrine.ts";
import { DRUPAL } from "./drupal.ts";
import type { Framework } from "./framework.ts";
import { GUZZLE } from "./guzzle.ts";
import { JOOMLA } from "./joomla.ts";
import { LARAVEL } from "./laravel.ts";
import { MEDIAWIKI } from "./mediawiki.ts";
import { PHPUNIT } from "./phpunit.ts";
import { SYMFONY } from "./symfony.ts";
import { WORDPRESS } from "./wordpress.ts";

export const FRAMEWORKS: readonly Framework[] = [
  WORDPRESS,
  LARAVEL,
  SYMFONY,
  DRUPAL,
  JOOMLA,
  MEDIAWIKI,
  PHPUNIT,
  DOCTRINE,
  GUZZLE,
];

export const LAYOUTS: readonly Layout[] = FRAMEWORKS.flatMap(({ layouts }) => layouts ?? []);

export const STAGES: readonly StagePatterns[] = FRAMEWORKS.flatMap(({ stages }) => stages ?? []);

export const DISPATCHERS: readonly HookDispatcher[] = FRAMEWORKS.flatMap(({ dispatchers }) =>
  dispatchers ?? []
);
