package nv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// Source is a CUDA C++ program.
type Source struct {
	File, Text string
	// Names are C++ expressions for the kernels wanted. Naming an instance of a
	// template makes it.
	Names []string
	// Options are NVRTC's, besides the target and the language.
	Options []string
}

// Image is a compiled program, as ModuleLoad takes it.
type Image struct {
	Code    []byte
	Symbols []string // one for each of the source's names
	Log     string
}

// CompileError is the compiler's complaint about a program.
type CompileError struct{ Log string }

func (e *CompileError) Error() string { return e.Log }

// Target returns NVRTC's name for the best code that it can make for a compute
// capability such as 90. That is machine code if it knows the card, which loads
// fast and on any driver of the same major release; for a newer card it is PTX,
// which the driver finishes.
func (api *API) Target(capability int) (string, error) {
	var count int32
	if err := api.architectureCount(&count); err != nil {
		return "", err
	}
	known := make([]int32, max(count, 1))
	if err := api.architectures(&known[0]); err != nil {
		return "", err
	}
	older := slices.DeleteFunc(known, func(k int32) bool { return int(k) > capability })
	if len(older) == 0 {
		return "", fmt.Errorf("CUDA %s does not support this card (compute capability %d.%d): "+
			"install CUDA 12's libraries and name them in %s",
			api.Toolkit, capability/10, capability%10, PathVariable)
	}
	if best := slices.Max(older); int(best) != capability {
		return fmt.Sprint("compute_", best), nil
	}
	return fmt.Sprint("sm_", capability), nil
}

// Compile builds a program for a Target. It needs no device.
func (api *API) Compile(source Source, target string) (image Image, err error) {
	var program Handle
	if err := api.programCreate(&program, CString(source.Text), CString(source.File), 0, nil, nil); err != nil {
		return Image{}, err
	}
	defer func() { err = errors.Join(err, api.programDestroy(&program)) }()
	for _, name := range source.Names {
		if err := api.programAddName(program, CString(name)); err != nil {
			return Image{}, err
		}
	}
	options := []*byte{CString("--gpu-architecture=" + target), CString("--std=c++17")}
	for _, option := range source.Options {
		options = append(options, CString(option))
	}
	if err := api.programCompile(program, len(options), &options[0]); err != nil {
		status, ok := errors.AsType[*Error](err)
		if ok && status.Status == statusNames[nvrtc][compilerRejected] {
			if log, err := readOutput(program, api.programLogSize, api.programLog); err == nil {
				return Image{}, &CompileError{strings.TrimRight(string(log), "\x00\n")}
			}
		}
		return Image{}, err
	}
	log, err := readOutput(program, api.programLogSize, api.programLog)
	if err != nil {
		return Image{}, err
	}
	image.Log = strings.TrimRight(string(log), "\x00")
	for _, name := range source.Names {
		var lowered *byte
		if err := api.programLoweredName(program, CString(name), &lowered); err != nil {
			return Image{}, err
		}
		image.Symbols = append(image.Symbols, GoString(lowered))
	}
	if strings.HasPrefix(target, "sm_") {
		image.Code, err = readOutput(program, api.programCubinSize, api.programCubin)
	} else {
		image.Code, err = readOutput(program, api.programPTXSize, api.programPTX)
	}
	return image, err
}

// readOutput asks NVRTC for the size of one of a program's outputs, and then for its bytes.
func readOutput(program Handle, size func(Handle, *int64) error, read func(Handle, *byte) error) ([]byte, error) {
	var n int64
	if err := size(program, &n); err != nil {
		return nil, err
	}
	data := make([]byte, n)
	return data, read(program, unsafe.SliceData(data))
}
