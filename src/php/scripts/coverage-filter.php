<?php
// Keeps what the debugger evaluates out of the coverage that the application collects.
$mode = function_exists('getenv') ? getenv('XDEBUG_MODE') : false;
if (strpos($mode ?: ini_get('xdebug.mode'), 'coverage') !== false) {
    xdebug_set_filter(XDEBUG_FILTER_CODE_COVERAGE, XDEBUG_PATH_EXCLUDE, ['xdebug://']);
}
