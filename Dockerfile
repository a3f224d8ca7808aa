FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -o /out/onceward \
      -ldflags "-s -w -X github.com/onceward/onceward/internal/cli.release=${VERSION}" ./cmd/onceward \
 && mkdir -p /empty/data && mkdir -m 1777 /empty/tmp && chown 65532:65532 /empty/data

FROM scratch
COPY --from=build /empty/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/onceward /usr/local/bin/
ENV PATH=/usr/local/bin ONCEWARD_DATA=/data ONCEWARD_LISTEN=0.0.0.0:7420
USER 65532:65532
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["onceward"]
CMD ["serve"]
