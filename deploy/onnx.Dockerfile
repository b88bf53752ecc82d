# A scorer that has ONNX Runtime, for the compose profile "onnx". It is apart from the main Dockerfile because
# Docker's classic builder runs every stage before the one that it wants, and this one downloads the runtime.
FROM golang:1.26 AS build
ARG ONNXRUNTIME=1.24.2
RUN name=onnxruntime-linux-$(uname -m | sed s/x86_64/x64/)-$ONNXRUNTIME \
  && curl -fsSL -o /tmp/runtime.tgz "https://github.com/microsoft/onnxruntime/releases/download/v$ONNXRUNTIME/$name.tgz" \
  && tar -xzf /tmp/runtime.tgz -C /tmp && mv "/tmp/$name" /out
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY pkg pkg
RUN CGO_ENABLED=1 go build -trimpath -ldflags=-s -o /out/bin/ ./cmd/scorer

# The C and C++ libraries of the release that golang:1.26 is built on.
FROM debian:trixie-slim
COPY --from=build /out /opt/ebb
ENV PATH=/opt/ebb/bin:/usr/bin EBB_ONNXRUNTIME=/opt/ebb/lib/libonnxruntime.so
USER 65532:65532
CMD ["scorer"]
