# NOT RUN with a container engine; docs/install.md says what was checked. From the top of the repository:
#   docker build -f packaging/docker/Dockerfile -t sandgate .

FROM debian:12-slim AS build
COPY . /source
RUN /source/scripts/package

FROM debian:12-slim
COPY --from=build /source/build/sandgate_*.deb /tmp/
# The account is made first so that it has a fixed number, which Kubernetes and volumes need.
RUN groupadd --gid 10001 sandgate \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/sandgate --no-create-home --shell /usr/sbin/nologin sandgate \
    && apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/sandgate_*.deb curl \
    && rm -rf /tmp/sandgate_*.deb /var/lib/apt/lists/*

# There is no npm or pip here to ask: give SANDGATE_NPM_UPSTREAM and SANDGATE_PYPI_UPSTREAM, or mount settings.
ENV SANDGATE_LISTEN=0.0.0.0:4880
USER 10001:10001
VOLUME /var/lib/sandgate
EXPOSE 4880 4881
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:4880/-/health"]
ENTRYPOINT ["sandgate"]
CMD ["serve"]
