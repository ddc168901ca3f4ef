framework:
  secret: secret-for-tests
  annotations: false
  router: { utf8: true }
  php_errors: { log: true }
  session:
    storage_factory_id: session.storage.factory.native
    handler_id: session.handler.native_file
    save_path: "%kernel.project_dir%/var/sessions"

twig:
  strict_variables: "%kernel.debug%"

security:
  enable_authenticator_manager: true
  password_hashers:
    Symfony\Component\Security\Core\User\InMemoryUser: plaintext
  providers:
    users:
      memory:
        users:
          admin: { password: admin-pass, roles: [ROLE_ADMIN] }
          ann: { password: ann-pass, roles: [ROLE_USER] }
  firewalls:
    main: { lazy: true, http_basic: ~ }
  access_control:
    - { path: ^/lab/results, methods: [POST], roles: ROLE_USER }
    - { path: ^/lab, roles: ROLE_ADMIN }
