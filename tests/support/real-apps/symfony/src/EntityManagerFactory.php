<?php
namespace App;

use Doctrine\DBAL\DriverManager;
use Doctrine\ORM\EntityManager;
use Doctrine\ORM\ORMSetup;

/** Debian has no DoctrineBundle. */
class EntityManagerFactory
{
    public static function create(string $cacheDir): EntityManager
    {
        $config = ORMSetup::createAttributeMetadataConfiguration([__DIR__ . '/Entity'], true, $cacheDir);
        $connection = DriverManager::getConnection([
            'driver' => 'pdo_mysql',
            'unix_socket' => getenv('DB_SOCKET'),
            'dbname' => getenv('DB_DATABASE'),
            'user' => 'shop',
            'password' => 'db-pass-4711',
        ], $config);
        return new EntityManager($connection, $config);
    }
}
