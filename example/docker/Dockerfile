ARG BASE=debian:trixie-slim
FROM $BASE

# xdbg's own tests add nginx and procps here.
ARG MORE_PACKAGES=
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      php-cli php-fpm php-xdebug $MORE_PACKAGES \
 && rm -rf /var/lib/apt/lists/*
