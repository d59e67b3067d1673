#!/bin/sh
# Packs dist/eigenpad-gpu.tar.gz, for a Linux machine that has a GPU and CUDA's
# libraries but perhaps no Go, Jupyter or network. GOARCH picks the processor.
set -eu
cd "$(dirname "$0")/../.."
export CGO_ENABLED=0 GOOS=linux

out=dist/eigenpad-gpu
rm -rf "$out"
mkdir -p "$out"
go build -trimpath -ldflags='-s -w' -o "$out/eigenpad" ./cmd/eigenpad
go build -trimpath -ldflags='-s -w' -o "$out/check" ./install/gpu-bundle/check
go test -c -trimpath -ldflags='-s -w' -o "$out/backend.test" ./cuda/internal/gpu
go test -c -trimpath -ldflags='-s -w' -o "$out/cuda.test" ./cuda
cp install/gpu-bundle/run.sh LICENSE "$out"
# A Go file here would become a package of the module.
git ls-files -z notebooks ':!*.go' | xargs -0r cp --parents -t "$out"
tar -czf "$out.tar.gz" -C dist eigenpad-gpu

bytes=$(wc -c <"$out.tar.gz")
echo "$out.tar.gz: $bytes bytes. Unpack it beside a GPU, and start run.sh."
if [ "$bytes" -ge 50000000 ]; then
	echo "That is over the limit of 50 MB." >&2
	exit 1
fi
