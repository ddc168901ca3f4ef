/** What a trace holds. Xdebug counts two for each level of a value, so a depth of 3 is two levels. */
export const TRACE_SETTINGS: Readonly<Record<string, string>> = {
  "xdebug.trace_format": "1",
  "xdebug.collect_return": "1",
  "xdebug.collect_assignments": "1",
  "xdebug.collect_params": "1",
  "xdebug.use_compression": "0",
  "xdebug.var_display_max_depth": "3",
  "xdebug.var_display_max_children": "32",
  "xdebug.var_display_max_data": "4096",
};
