# docker compose up --build --scale scorer=8
# ebb sample ring8 --nats nats://127.0.0.1:4222
# The dashboard is at http://127.0.0.1:4280/

x-stage: &stage
  image: ebb:local # built once, by the noiser's service
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  depends_on: [nats]
  environment:
    EBB_NATS: nats://nats:4222
    EBB_HTTP: ":8080" # reachable on the project's own network only
  healthcheck: &health
    # Any stage's program can ask any other's endpoint. Ready means that NATS answers too.
    test: [CMD, noiser, --probe]
    interval: 5s
    timeout: 4s
    retries: 6

services:
  nats:
    image: nats:2
    command: [--config, /etc/ebb/nats.conf]
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - ./deploy/nats.conf:/etc/ebb/nats.conf:ro
      - store:/data

  noiser:
    <<: *stage
    build: .
    command: [noiser]

  integrator:
    <<: *stage
    command: [integrator]

  scorer:
    <<: *stage
    command: [scorer]

  # docker compose --profile onnx up --build --scale scorer-onnx=2
  scorer-onnx:
    <<: *stage
    profiles: [onnx]
    image: ebb-onnx:local
    build: {context: ., dockerfile: deploy/onnx.Dockerfile}
    command: [scorer]
    healthcheck:
      <<: *health
      test: [CMD, scorer, --probe]

  collector:
    <<: *stage
    command: [collector]

  dashboard:
    <<: *stage
    # No key: it is published where NATS is, and NATS has no credentials either.
    command: [ebb, dashboard, --listen, ":8080", --public, --advertise, "nats://127.0.0.1:4222"]
    ports: ["127.0.0.1:4280:8080"]

volumes:
  store:
