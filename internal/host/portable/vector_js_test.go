package portable

import (
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

// Products would fall back to plain Go, and the other tests would still pass.
func TestEngineAcceptsTheVectorModule(t *testing.T) {
	if !simd128.Available() {
		t.Fatal("the module is not valid")
	}
}
