package gpu

import (
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
)

func TestAnUnloadedFormulaIsLoadedAgain(t *testing.T) {
	r := anyGPU(t)
	attr := backend.Attr{Formula: "neg float64 0;exp float64 1"}
	for range 2 {
		r.agree(backend.OpFuse, attr, views(r.normal(backend.Float64, 300)), zeros(backend.Float64, 300), 8)
		modules := len(r.modules)
		check(t, r.do(r.unloadFormulas))
		if len(r.modules) != modules-1 {
			t.Errorf("%d of %d modules are left", len(r.modules), modules)
		}
	}
}
