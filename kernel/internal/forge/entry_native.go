//go:build amd64 || arm64

package forge

const stubCount = 1 << 14
