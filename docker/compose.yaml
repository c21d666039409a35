# One ten-minute match: a host, three combobots and four built-in bots.
#   docker compose -f docker/compose.yaml up --build --exit-code-from host
x-combobot: &combobot
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true

services:
  host:
    <<: *combobot
    command: [host, --players, "3", --bots, "4"]
    healthcheck:
      disable: true
  alpha:
    <<: *combobot
    environment: {COMBOBOT_HOST: host, COMBOBOT_NAME: alpha}
  bravo:
    <<: *combobot
    environment: {COMBOBOT_HOST: host, COMBOBOT_NAME: bravo}
  chance:
    <<: *combobot
    environment: {COMBOBOT_HOST: host, COMBOBOT_NAME: chance, COMBOBOT_PROFILE: paper-random}
