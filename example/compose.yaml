services:
  web:
    image: ${WEB_IMAGE:-nginx:stable-alpine}
    command: nginx -c /etc/shop/nginx.conf
    depends_on: [php]
    ports: ["127.0.0.1:${SHOP_PORT:-8080}:80"]
    volumes: ["./docker:/etc/shop:ro"]

  php:
    # Built only when no image has this name.
    image: ${PHP_IMAGE:-xdbg-example-php}
    build: docker
    pull_policy: never
    # Debian puts PHP's version in the program's name.
    command: sh -c 'exec /usr/sbin/php-fpm* --fpm-config docker/php-fpm.conf'
    working_dir: /app
    volumes: [".:/app"]
    environment:
      # The leading colon keeps the image's own ini folder.
      PHP_INI_SCAN_DIR: :/app/docker/php
      XDBG_DBG_PORT: ${XDBG_DBG_PORT:-9003}
    # Docker Desktop defines this name; Docker on Linux needs the line.
    extra_hosts: ["host.docker.internal:host-gateway"]
