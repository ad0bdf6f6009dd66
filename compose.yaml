# Two replicas on PostgreSQL. Run `wiggum app create` in this folder first; docs/app.md has the rest.
services:
  wiggum:
    build: .
    deploy:
      replicas: 2
    # The key has mode 0600, so the server runs as its owner.
    user: ${WIGGUM_USER:?set it to the output of id -u}
    env_file: wiggum-app.env
    environment:
      WIGGUM_PRIVATE_KEY_FILE: /run/secrets/key
      WIGGUM_DATABASE: postgres://wiggum@postgres/wiggum
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose one}
    secrets: [key]
    ports: ["127.0.0.1:8080-8081:8080"] # for the proxy that holds your TLS certificate
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: wiggum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wiggum]
      interval: 2s
      retries: 30

secrets:
  key:
    file: wiggum-app.pem

volumes:
  postgres:
