# A scorer that has ONNX Runtime, for the compose profile "onnx". It is apart from the main Dockerfile because
# Docker's classic builder runs every stage before the one that it wants, and this one downloads the runtime.
FROM golang:1.26 AS build
ARG ONNXRUNTIME=1.24.2
ARG SHA256_x64=43725474ba5663642e17684717946693850e2005efbd724ac72da278fead25e6
ARG SHA256_aarch64=6715b3d19965a2a6981e78ed4ba24f17a8c30d2d26420dbed10aac7ceca0085e
RUN arch=$(uname -m | sed s/x86_64/x64/) && name=onnxruntime-linux-$arch-$ONNXRUNTIME \
  && curl -fsSL -o /tmp/runtime.tgz "https://github.com/microsoft/onnxruntime/releases/download/v$ONNXRUNTIME/$name.tgz" \
  && echo "$(printenv "SHA256_$arch")  /tmp/runtime.tgz" | sha256sum --check --strict \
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
