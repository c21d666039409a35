# The context is the repository's root, or the folder in a submission's zip.
# BASE is any glibc image with Python 3.11 or later and venv. DEVICE is cpu or cuda.
# A cuda image must be started with `docker run --gpus all`, or it plays on the CPU.
ARG BASE=docker.io/library/python:3.11-slim-bookworm
FROM ${BASE}
ARG DEVICE=cpu
# Debian packages to add. A profile that hears needs libopenal1, which `bot package` writes here.
ARG PACKAGES=""

RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $PACKAGES \
        && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb; \
    fi

COPY docker/requirements.txt docker/requirements-${DEVICE}.txt /app/
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --no-deps --only-binary :all: \
        -r /app/requirements.txt -r /app/requirements-${DEVICE}.txt

COPY docker/bot /usr/local/bin/bot
COPY docker/combobot.toml /app/
COPY models /app/models/
COPY bot/combobot /app/bot/combobot
# An organiser may drop _vizdoom.cfg and its files into the context, or mount them in /match.
# The first source is only there because COPY needs one that exists.
COPY docker/combobot.toml _vizdoom.cf[g] *.[wW][aA][dD] *.[pP][kK]3 *.[dD][eE][hH] *.[bB][eE][xX] /match/
RUN rm /match/combobot.toml \
 && /opt/venv/bin/python -m compileall -q /app/bot \
 && chmod -R a+rX /app /match && chmod 755 /usr/local/bin/bot /app/bot/combobot/engine/*.sh

ENV COMBOBOT_CONFIG=/app/combobot.toml ORT_DISABLE_TELEMETRY=1
WORKDIR /match
USER 1000:1000
HEALTHCHECK --interval=30s --start-period=60s \
    CMD ["sh", "-c", "find /tmp/combobot.alive -mmin -1 | grep -q ."]
ENTRYPOINT ["bot"]
CMD ["join", "--json"]
