FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/gatepost \
    && /opt/gatepost/bin/pip install --no-cache-dir -c constraints.txt ".[postgres]"

FROM python:3.13-slim
# For `gatepost backup` and `restore` on Postgres.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data gatepost \
    && install -d -o gatepost -g gatepost -m 700 /data
COPY --from=build /opt/gatepost /opt/gatepost

# The settings, the policy, the data and the downloaded model all live in /data.
ENV PATH=/opt/gatepost/bin:$PATH HOME=/data GATEPOST_HOST=0.0.0.0 GATEPOST_PORT=3000
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000

HEALTHCHECK --interval=30s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['GATEPOST_PORT']), timeout=8); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["gatepost"]
CMD ["run"]
