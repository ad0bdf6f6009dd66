# The builder needs Go and the CA roots. The final image holds those roots and one static binary.
ARG BUILD_IMAGE=golang:1.26
ARG BASE_IMAGE=scratch

FROM --platform=${BUILDPLATFORM} ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=${TARGETARCH} go build -trimpath -o /out/usr/local/bin/wiggum \
        -ldflags "-s -w -X github.com/wiggum/wiggum/internal/version.release=${VERSION}" ./cmd/wiggum \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt \
    && install -d -m 1777 /out/tmp \
    && install -d /volume/data

FROM ${BASE_IMAGE}
COPY --from=build /out/ /
COPY --from=build --chown=65532:65532 /volume/ /
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV WIGGUM_ADDR=:8080 WIGGUM_DATABASE=/data/wiggum.db
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s CMD ["/usr/local/bin/wiggum", "serve", "--probe"]
ENTRYPOINT ["/usr/local/bin/wiggum"]
CMD ["serve"]
