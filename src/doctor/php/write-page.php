<?php
// Puts a script where the web server will run it.
$answer(@file_put_contents($ask['path'], $ask['script']) > 0);
