//go:build !js

package portable

import "github.com/eigenpad/eigenpad/internal/host/dense"

// addWithVectors is addBlocks on vector instructions, where it has them.
func addWithVectors[T dense.Field](T, dense.Factor[T], dense.Factor[T], dense.Matrix[T]) (done bool) {
	return false
}
