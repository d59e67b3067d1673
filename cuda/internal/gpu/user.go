package gpu

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// UserKernel is a user's kernel, loaded on one device.
type UserKernel struct {
	device     *Device
	function   nv.Handle
	Parameters []Parameter
	Resources  Resources
}

var parameterCode = regexp.MustCompile(`Li(\d+)E`)

// Compile builds the kernel that name, a C++ expression, picks from source.
func (d *Device) Compile(source, name string) (*UserKernel, error) {
	key := name + "\x00" + source
	var k *UserKernel
	err := d.do(func() {
		if d.userKernels[key] == nil {
			d.userKernels[key] = d.buildUserKernel(source, name)
		}
		k = d.userKernels[key]
	})
	return k, err
}

func (d *Device) buildUserKernel(source, name string) *UserKernel {
	image, err := compileUserKernel(d.api, d.target, source, name)
	must(err)
	k := &UserKernel{device: d, function: d.load(image), Resources: resourcesOf(image, d.target)}
	for _, match := range parameterCode.FindAllStringSubmatch(image.Symbols[1], -1) {
		code, _ := strconv.Atoi(match[1])
		k.Parameters = append(k.Parameters, decodeParameter(code))
	}
	return k
}

// Launch queues the kernel. An argument is a backend.View for a pointer, and
// otherwise a Go number, which is converted to the parameter's type.
func (k *UserKernel) Launch(grid, block [3]int, sharedBytes int, arguments []any) error {
	d := k.device
	return d.do(func() {
		var buffer []byte
		for i, p := range k.Parameters {
			bits, err := d.argument(p, arguments[i])
			if err != nil {
				must(fmt.Errorf("argument %d: %w", i+1, err))
			}
			size := pick(p.Pointer, 8, p.size) // which is also its alignment
			padding := -len(buffer) & (size - 1)
			buffer = append(buffer, make([]byte, padding)...)
			buffer = append(buffer, backend.Slice[byte](bits[:])[:size]...)
		}
		d.retryIfFull(func() error { return d.api.Run(k.function, grid, block, sharedBytes, buffer) })
	})
}
