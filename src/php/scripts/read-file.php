<?php
// Prints a file in base64, also one that only PHP can open, such as a part of a phar.
$text = @file_get_contents($argv[1]);
echo base64_encode((string) $text);
exit($text === false ? 1 : 0);
