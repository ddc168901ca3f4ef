<?php
// Compiles the agent's code without running it. A compile error ends this process, and no other.
// The job is a PHP literal, as an argument or else on stdin. The answer is one line, printed at shutdown.
[$prelude, $code, $cuts, $mayBeStatements, $classes] = eval(
    'return ' . ($argv[1] ?? file_get_contents('php://stdin')) . ';'
);
$answer = ['cut' => null, 'error' => null];
register_shutdown_function(function () use (&$answer) {
    $last = error_get_last();
    if ($last && $last['type'] & (E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR)) {
        $answer['error'] = 'CompileError: ' . $last['message'];
    }
    echo "\nxdbg-compiled ", PHP_MAJOR_VERSION, '.', PHP_MINOR_VERSION, ' ', base64_encode(serialize($answer)), "\n";
});
error_reporting(0);

// The value is that of what follows the first cut at which the rest is an expression.
foreach ($mayBeStatements ? [...$cuts, null] : $cuts as $cut) {
    $body = $cut === null ? "$code\n;" : substr($code, 0, $cut) . 'return (' . substr($code, $cut) . "\n);";
    try {
        eval("{$prelude}return;$body");
        $answer = ['cut' => $cut, 'error' => null];
        break;
    } catch (CompileError $error) {
        $answer['error'] = get_class($error) . ': ' . $error->getMessage();
    }
}

// PHP checks a class against its parents only as it declares it. The application's are unknown here.
foreach ($answer['error'] === null ? $classes : [] as $class) {
    try {
        eval($prelude . $class);
    } catch (Error $error) {
    }
}
