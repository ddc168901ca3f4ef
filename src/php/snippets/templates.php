<?php
/** Asks Blade and Twig about their templates. */
final class XdbgTemplates
{
    private static $expressions = [];

    /** Takes the variables of Blade's getCompiledPath, which only hashes the path. */
    public static function bladePaths(object $compiler, string $path): array
    {
        $compiled = $compiler->getCompiledPath($path);
        return ['template' => realpath($path), 'compiled' => realpath($compiled)];
    }

    /** The files of the Twig templates that are loaded. */
    public static function twigFiles(): array
    {
        $files = [];
        foreach (get_declared_classes() as $class) {
            if (strncmp($class, '__TwigTemplate_', 15) === 0) {
                $files[] = (new ReflectionClass($class))->getFileName();
            }
        }
        return $files;
    }

    /** The PHP for an expression in Twig, from the application's own compiler. */
    public static function twigToPhp(object $twig, string $expression): string
    {
        if (!isset(self::$expressions[$expression])) {
            $source = new Twig\Source("{% do ($expression) %}", 'the expression');
            $node = $twig->parse($twig->tokenize($source))->getNode('body');
            while (!$node instanceof Twig\Node\DoNode) {
                $node = $node->getNode('0');
            }
            $php = (new Twig\Compiler($twig))->compile($node->getNode('expr'))->getSource();
            // Twig's PHP relies on the imports of a compiled template.
            self::$expressions[$expression] = 'use Twig\Error\RuntimeError, Twig\Markup, Twig\Template,'
                . " Twig\\Extension\\CoreExtension, Twig\\Extension\\SandboxExtension; return $php;";
        }
        return self::$expressions[$expression];
    }
}
