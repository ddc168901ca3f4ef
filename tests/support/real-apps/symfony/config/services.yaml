services:
  _defaults: { autowire: true, autoconfigure: true }
  App\:
    resource: ../src/
    exclude: [../src/Entity/, ../src/Kernel.php]
  Doctrine\ORM\EntityManagerInterface:
    factory: [App\EntityManagerFactory, create]
    arguments: ["%kernel.cache_dir%"]
