<?php
// The line stands by itself, whatever PHP has printed as it started.
echo "\nversions ", PHP_VERSION, ' ', phpversion('xdebug'), "\n";
