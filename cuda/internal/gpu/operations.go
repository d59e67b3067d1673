package gpu

import (
	"regexp"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// operations says how the card does each operation that it has. The host does the others.
var operations = [backend.NumOps]func(*Device, *backend.Call){
	backend.OpCopy:     (*Device).copy,
	backend.OpMap:      (*Device).mapping,
	backend.OpReduce:   (*Device).reduce,
	backend.OpGather:   (*Device).gather,
	backend.OpArgSort:  (*Device).argsort,
	backend.OpTriangle: (*Device).triangle,
	backend.OpRandom:   (*Device).random,
	backend.OpScreen:   (*Device).screen,
	backend.OpGemm:     (*Device).gemm,
	backend.OpTrsm:     (*Device).trsm,
	backend.OpTbsv:     (*Device).tbsv,
	backend.OpGetrf:    (*Device).getrf,
	backend.OpGetrs:    (*Device).getrs,
	backend.OpPotrf:    (*Device).potrf,
	backend.OpSytrf:    (*Device).sytrf,
	backend.OpSytrs:    (*Device).sytrs,
	backend.OpGeqrf:    (*Device).geqrf,
	backend.OpOrgqr:    (*Device).orgqr,
	backend.OpOrmqr:    (*Device).ormqr,
	backend.OpEigh:     (*Device).eigh,
	backend.OpSVD:      (*Device).svd,
	backend.OpEig:      (*Device).eig,
	backend.OpFFT:      (*Device).fft,
	backend.OpFuse:     (*Device).fuse,

	backend.OpSparseProduct: (*Device).sparseProduct,
}

// hasKernel tells which functions our kernels define, by one of their macros or as a template.
var hasKernel = sync.OnceValue(func() (has [backend.NumFns]bool) {
	definition := regexp.MustCompile(`(?:NAMESAKE|FUNCTION|FOLDING)\((\w+)|(?:struct|using) (\w+)_\b`)
	defined := map[string]bool{}
	for _, match := range definition.FindAllStringSubmatch(kernelSource(), -1) {
		defined[match[1]+match[2]] = true
	}
	for fn, info := range backend.Fns {
		has[fn] = defined[info.Name]
	}
	return has
})

// Has implements backend.Backend.
func (d *Device) Has(op backend.Op, attr backend.Attr, _ backend.DType) bool {
	switch op {
	case backend.OpFFT:
		return d.api.HasFFT()
	case backend.OpSparseProduct:
		return d.api.HasSparse()
	}
	return operations[op] != nil && hasKernel()[attr.Fn]
}

// Run implements backend.Backend.
func (d *Device) Run(c *backend.Call) error {
	return d.do(func() {
		// Claim every operand before any scratch memory is sought.
		for _, views := range [][]backend.View{c.In, c.Out} {
			for i := range views {
				d.first(&views[i])
			}
		}
		operations[c.Op](d, c)
	})
}
