/** How much of each value a trace holds. More makes every traced run slower. */
export const VALUE_LIMITS = { levels: 2, entries: 32, bytes: 4096 } as const;

/** What a trace holds. Xdebug counts two for each level of a value, so a depth of 3 is two levels. */
export const TRACE_SETTINGS: Readonly<Record<string, string>> = {
  "xdebug.trace_format": "1",
  "xdebug.collect_return": "1",
  "xdebug.collect_assignments": "1",
  "xdebug.collect_params": "1",
  "xdebug.use_compression": "0",
  "xdebug.var_display_max_depth": String(2 * VALUE_LIMITS.levels - 1),
  "xdebug.var_display_max_children": String(VALUE_LIMITS.entries),
  "xdebug.var_display_max_data": String(VALUE_LIMITS.bytes),
};
