package gpu

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

//go:embed signature.cu
var signatureSource string

// UserKernel is a user's kernel, loaded on one device.
type UserKernel struct {
	device     *Device
	function   nv.Handle
	Parameters []Parameter
}

// Parameter is the C type of a kernel's parameter, or of what it points to.
type Parameter struct {
	kind             kind
	size             int
	Pointer, Mutable bool
}

// kind is as signature.cu numbers them.
type kind int

const (
	otherKind kind = iota
	boolKind
	signedKind
	unsignedKind
	floatKind
	complexKind
	voidKind
)

func (p Parameter) String() string {
	name := [...]string{
		otherKind: fmt.Sprintf("a %d-byte type", p.size), boolKind: "bool", voidKind: "void",
		signedKind: fmt.Sprintf("int%d_t", 8*p.size), unsignedKind: fmt.Sprintf("uint%d_t", 8*p.size),
		floatKind: pick(p.size == 4, "float", "double"), complexKind: pick(p.size == 8, "float2", "double2"),
	}[p.kind]
	return name + pick(p.Pointer, "*", "")
}

// holds reports whether p points to elements of the dtype.
func (p Parameter) holds(t backend.DType) bool {
	if p.kind == voidKind || p.size != t.Size() {
		return p.kind == voidKind
	}
	switch t {
	case backend.Bool:
		return p.kind == boolKind || p.kind == unsignedKind
	case backend.Int64:
		return p.kind == signedKind || p.kind == unsignedKind
	case backend.Float16: // NVRTC has no half type of its own
		return p.kind == otherKind || p.kind == unsignedKind
	}
	return pick(t.IsComplex(), p.kind == complexKind || p.kind == otherKind, p.kind == floatKind)
}

const userFile = "kernel.cu"

var (
	parameterCode = regexp.MustCompile(`Li(\d+)E`)
	// What follows the user's own errors is only their echo in our additions.
	ourDiagnostics = regexp.MustCompile(`(?ms)^(signature\(|__nv_name_map\(|\d+ errors? detected).*`)
)

// Compile builds the kernel that name, a C++ expression, picks from source.
func (d *Device) Compile(source, name string) (*UserKernel, error) {
	if strings.ContainsRune(source+name, 0) {
		return nil, errors.New("the source holds a zero byte")
	}
	key := name + "\x00" + source
	var k *UserKernel
	err := d.do(func() {
		if k = d.userKernels[key]; k != nil {
			return
		}
		image, err := d.compile(nv.Source{File: userFile, Text: source + "\n" + signatureSource,
			Names: []string{name, "eigenpad::signature<decltype(eigenpad::parameters(" + name + "))>"}})
		if rejected, ok := errors.AsType[*nv.CompileError](err); ok {
			log := strings.TrimSpace(ourDiagnostics.ReplaceAllString(rejected.Log, ""))
			if !strings.Contains(log, "error") {
				must(fmt.Errorf("the source has no one __global__ function called %q (give a template its arguments, and check the braces)", name))
			}
			must(fmt.Errorf("the kernel does not compile:\n%s", log))
		}
		must(err)
		k = &UserKernel{device: d, function: d.load(image)}
		for _, match := range parameterCode.FindAllStringSubmatch(image.Symbols[1], -1) {
			code, _ := strconv.Atoi(match[1])
			k.Parameters = append(k.Parameters, Parameter{kind(code / 100 % 10), code % 100, code >= 1000, code >= 2000})
		}
		d.userKernels[key] = k
	})
	return k, err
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
			buffer = append(buffer, make([]byte, -len(buffer)&(size-1))...)
			buffer = append(buffer, backend.Slice[byte](bits[:])[:size]...)
		}
		d.withRoom(func() error { return d.api.Run(k.function, grid, block, sharedBytes, buffer) })
	})
}

func (d *Device) argument(p Parameter, argument any) (bits scalar, err error) {
	if v, ok := argument.(backend.View); ok {
		if !p.Pointer || !p.holds(v.DType) {
			return bits, fmt.Errorf("the kernel takes %v, not an array of %v", p, v.DType)
		}
		return scalar{pick(v.Len() > 0, uint64(d.first(&v)), 0)}, nil
	}
	var number complex128
	v, rank := reflect.ValueOf(argument), signedKind // integers convert up to floats and those to complex
	switch {
	case v.Kind() == reflect.Bool:
		bits[0], rank = pick[uint64](v.Bool(), 1, 0), boolKind
	case v.CanInt():
		bits[0], number = uint64(v.Int()), complex(float64(v.Int()), 0)
	case v.CanUint():
		bits[0], number = v.Uint(), complex(float64(v.Uint()), 0)
	case v.CanFloat():
		number, rank = complex(v.Float(), 0), floatKind
	case v.CanComplex():
		number, rank = v.Complex(), complexKind
	default:
		rank = otherKind
	}
	switch {
	case p.Pointer || rank == otherKind || rank > p.kind || (rank == boolKind) != (p.kind == boolKind):
		return bits, fmt.Errorf("the kernel takes %v, not %T", p, argument)
	case p.kind == floatKind:
		return scalarOf(pick(p.size == 4, backend.Float32, backend.Float64), number), nil
	case p.kind == complexKind:
		return scalarOf(pick(p.size == 8, backend.Complex64, backend.Complex128), number), nil
	}
	negative, width := real(number) < 0, 8*p.size-pick(p.kind == signedKind, 1, 0)
	if negative && p.kind != signedKind || pick(negative, ^bits[0], bits[0])>>width != 0 {
		return bits, fmt.Errorf("%v does not fit the kernel's %v", argument, p)
	}
	return bits, nil
}
