<?php
// Reads a JSON list of templates, and prints what the real Blade or Twig compiles each to.
[, $language, $folder] = $argv;
$templates = json_decode(stream_get_contents(STDIN));

function blade(string $folder): Closure
{
    require 'Illuminate/autoload.php';
    $app = new class ($folder) extends Illuminate\Foundation\Application {
        protected $namespace = 'App\\';
    };
    $files = new Illuminate\Filesystem\Filesystem();
    $anyView = new class {
        public function exists() { return true; }
    };
    $app->instance(Illuminate\Contracts\View\Factory::class, $anyView);
    $compiler = new Illuminate\View\Compilers\BladeCompiler($files, $folder);
    $compiler->directive('money', fn ($amount) => "<?php echo number_format(\n$amount\n); ?>");
    $compiler->directive('twice', fn ($amount) => "<?php echo 1; ?>\n<hr>\n<?php echo $amount; ?>");
    $compiler->directive('nothing', fn () => '');
    return function (string $template) use ($compiler, $folder) {
        file_put_contents($path = "$folder/view.blade.php", $template);
        $compiler->compile($path);
        return file_get_contents($compiler->getCompiledPath($path));
    };
}

function twig(string $folder): Closure
{
    require 'Twig/autoload.php';
    $twig = new Twig\Environment(new Twig\Loader\ArrayLoader(['view' => '']), ['strict_variables' => true]);
    return fn (string $template) => $twig->compileSource(new Twig\Source($template, 'view', "$folder/view.twig"));
}

echo json_encode(array_map($language($folder), $templates));
