FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/agentdex ./cmd/agentdex

# Alpine brings wget, for the health check, and the CA roots.
FROM alpine:3.22
# The client is for `agentdex backup` and `restore`. Keep its major version that of the db service.
RUN apk add --no-cache postgresql17-client \
    && addgroup -S -g 10001 agentdex \
    && adduser -S -u 10001 -G agentdex agentdex
COPY --from=build /out/agentdex /usr/local/bin/agentdex
USER 10001:10001
WORKDIR /home/agentdex
ENV AGENTDEX_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD wget -q -Y off -O /dev/null "http://127.0.0.1:${AGENTDEX_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["agentdex"]
CMD ["serve"]
