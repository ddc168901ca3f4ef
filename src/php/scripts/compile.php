<?php
// Compiles the agent's code without running it. A compile error ends this process, and no other.
// The job is a PHP literal, as an argument or else on stdin. The answer is one line, printed at shutdown.
[$prelude, $code, $cuts, $mayBeStatements, $declarations, $outlines] = eval(
    'return ' . ($argv[1] ?? file_get_contents('php://stdin')) . ';'
);
const UNCHECKED = 'xdbg cannot check that class against its parents, and PHP would crash if it did not fit';
$answer = ['cut' => null, 'error' => null];
[$outlinesUnderWay, $lacking] = [0, []];
register_shutdown_function(function () use (&$answer, &$outlinesUnderWay, &$lacking) {
    $last = error_get_last();
    $isFatal = $last && $last['type'] & (E_ERROR | E_CORE_ERROR | E_COMPILE_ERROR);
    // An outline's own error says nothing about the code, which then stays unchecked.
    if ($isFatal && $outlinesUnderWay > 0) {
        $answer['error'] = UNCHECKED;
    } elseif ($isFatal) {
        $ours = ['/\\\\?XDBG_DEFAULT/' => '<default>', '/[\\w\\\\]*XdbgAnonymous\\d+/' => 'class@anonymous'];
        $answer['error'] = 'CompileError: ' . preg_replace(array_keys($ours), $ours, $last['message']);
    }
    echo "\nxdbg-compiled ", PHP_MAJOR_VERSION, '.', PHP_MINOR_VERSION, ' ', base64_encode(serialize($answer + ['lacking' => $lacking])), "\n";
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

// PHP checks a class against its parents only as it declares it. Outlines stand for the application's.
spl_autoload_register(function ($name) use ($prelude, &$declarations, $outlines, &$outlinesUnderWay, &$lacking) {
    $key = strtolower($name);
    if (isset($declarations[$key])) {
        [$declaration, $declarations[$key]] = [$declarations[$key], ''];
        eval($prelude . $declaration);
    } elseif (isset($outlines[$key])) {
        $outlinesUnderWay++;
        eval($outlines[$key]);
        $outlinesUnderWay--;
    } else {
        $lacking[] = $name;
    }
});
foreach ($answer['error'] === null ? array_keys($declarations) : [] as $class) {
    try {
        class_exists($class);
    } catch (Error $error) {
        if ($error instanceof CompileError && $outlinesUnderWay > 0) {
            $answer['error'] = UNCHECKED;
        }
        $outlinesUnderWay = 0;
    }
}
