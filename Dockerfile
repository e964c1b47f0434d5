FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
# Without one, the binary names itself by a hash of the build.
ARG VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/agentdex ./cmd/agentdex

# A backup takes the pg_dump of the server's own version, so the image has one for each supported server.
# PostgreSQL's repository for Debian offers them all, and no release of Alpine does. wget is for the health check.
FROM debian:trixie-slim
RUN export DEBIAN_FRONTEND=noninteractive \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates postgresql-common wget \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install -y --no-install-recommends \
        postgresql-client-15 postgresql-client-16 postgresql-client-17 postgresql-client-18 \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 agentdex \
    && useradd --uid 10001 --gid agentdex --create-home --shell /usr/sbin/nologin agentdex
COPY --from=build /out/agentdex /usr/local/bin/agentdex
USER 10001:10001
WORKDIR /home/agentdex
ENV AGENTDEX_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD wget -q --no-proxy -O /dev/null "http://127.0.0.1:${AGENTDEX_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["agentdex"]
CMD ["serve"]
