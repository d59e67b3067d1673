package gpu

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
)

//go:embed signature.cu
var signatureSource string

const userFile = "kernel.cu"

var (
	// What follows the user's own errors is only their echo in our additions.
	ourDiagnostics = regexp.MustCompile(`(?ms)^(signature\(|__nv_name_map\(|\d+ errors? detected).*`)
	resourceReport = regexp.MustCompile(`(?s)^[^\d]*(\d+) bytes stack frame, ` +
		`(\d+) bytes spill stores, (\d+) bytes spill loads.*?Used (\d+) registers(?:[^\n]* (\d+) bytes smem)?`)
)

// compileUserKernel compiles signature.cu after the user's source. The mangled name of its
// template, which is the image's second symbol, then spells out a code for each of the kernel's parameters.
func compileUserKernel(api *nv.API, target, source, name string) (nv.Image, error) {
	if strings.ContainsRune(source+name, 0) {
		return nv.Image{}, errors.New("the source holds a zero byte")
	}
	signature := "eigenpad::signature<decltype(eigenpad::parameters(" + name + "))>"
	options := api.ReportOptions()
	for _, dir := range api.Headers() {
		options = append(options, "--include-path="+dir)
	}
	image, err := compileCached(api, target, nv.Source{
		File:    userFile,
		Text:    source + "\n" + signatureSource,
		Names:   []string{name, signature},
		Options: options,
	})
	rejected, ok := errors.AsType[*nv.CompileError](err)
	if !ok {
		return image, err
	}
	log := strings.TrimSpace(ourDiagnostics.ReplaceAllString(rejected.Log, ""))
	if !strings.Contains(log, "error") {
		return image, fmt.Errorf("the source has no one __global__ function called %q "+
			"(give a template its arguments, and check the braces)", name)
	}
	if strings.Contains(log, "open source file") {
		log += "\nA kernel can include CUDA's headers, but not those of C or C++. To install CUDA's beside NVRTC, " +
			"run `conda install -c conda-forge cuda-cudart-dev cuda-crt cuda-cccl`."
	}
	return image, fmt.Errorf("the kernel does not compile:\n%s", log)
}

// Resources is what a kernel needs of a card. It has no Registers if the driver is to finish compiling it.
type Resources struct {
	Target                         string
	Registers                      int
	Stack, SpillStores, SpillLoads int // bytes for each thread
	Shared                         int // bytes for each block
}

// resourcesOf reads what the assembler has logged about an image's first kernel.
func resourcesOf(image nv.Image, target string) Resources {
	r := Resources{Target: target}
	_, report, _ := strings.Cut(image.Log, "Function properties for "+image.Symbols[0]+"\n")
	if match := resourceReport.FindStringSubmatch(report); match != nil {
		for i, figure := range []*int{&r.Stack, &r.SpillStores, &r.SpillLoads, &r.Registers, &r.Shared} {
			*figure, _ = strconv.Atoi(match[i+1])
		}
	}
	return r
}

// assumedCapability is what a kernel is compiled for on a machine with no card.
const assumedCapability = 90

// CompileAlone compiles a user's kernel with NVRTC and nothing else, so it cannot be launched.
func CompileAlone(source, name string) (Resources, error) {
	api, err := nv.LoadCompiler()
	if err != nil {
		return Resources{}, err
	}
	target, err := api.Target(assumedCapability)
	if err != nil {
		return Resources{}, err
	}
	image, err := compileUserKernel(api, target, source, name)
	if err != nil {
		return Resources{}, err
	}
	return resourcesOf(image, target), nil
}
