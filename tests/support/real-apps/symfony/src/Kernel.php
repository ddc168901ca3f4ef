<?php
namespace App;

use Symfony\Component\ErrorHandler\Debug;

class Kernel extends \Symfony\Component\HttpKernel\Kernel
{
    use \Symfony\Bundle\FrameworkBundle\Kernel\MicroKernelTrait;

    public static function fromEnvironment(): self
    {
        if (getenv('APP_DEBUG') === 'false') {
            return new self('prod', false);
        }
        Debug::enable();
        return new self('dev', true);
    }
}
