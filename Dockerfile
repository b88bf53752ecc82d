FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY *.go ./
COPY cmd cmd
COPY internal internal
COPY pkg pkg
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/bin/ ./cmd/... && mkdir -m 1777 /out/tmp

FROM scratch
COPY --from=build /out /
ENV PATH=/bin
USER 65532:65532
CMD ["ebb", "--help"]
