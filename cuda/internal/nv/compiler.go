package nv

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
)

// ErrNoCompiler is wrapped by the error for a machine without NVRTC.
var ErrNoCompiler = errors.New("NVRTC was not found")

// LoadCompiler opens NVRTC alone, from the first place that has it. It needs no driver.
func LoadCompiler() (*API, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w, since it is supported on Linux only", ErrNoCompiler)
	}
	dirs, explicit := roots()
	for _, root := range dirs {
		for _, r := range releases {
			r = r.compiler()
			if paths, missing := r.paths(root); missing == nil {
				api := new(API)
				return api, api.open(r, paths)
			}
		}
	}
	for _, r := range releases {
		r, api := r.compiler(), new(API)
		if !explicit && api.open(r, []string{"", r.files[1].pattern}) == nil {
			return api, nil
		}
	}
	const advice = "%w: run `conda install -c conda-forge cuda-nvrtc`, or set %s to where it is"
	return nil, fmt.Errorf(advice, ErrNoCompiler, PathVariable)
}

// compiler returns the part of a release that is NVRTC: its built-in code, and then itself.
func (r release) compiler() release {
	last := slices.IndexFunc(r.files, func(f file) bool { return f.serves == nvrtc })
	return release{r.major, r.files[last-1 : last+1]}
}

// headerLayouts are where a toolkit, a conda environment and pip's wheels keep headers, from NVRTC's folder.
var headerLayouts = []string{"../targets/*/include", "../include", "../../../nvidia/*/include"}

// Headers lists the folders of the headers that were installed with NVRTC.
func (api *API) Headers() (dirs []string) {
	candidates := []string{"/usr/local/cuda/include", "/usr/include"} // if the system's loader found it
	if filepath.Dir(api.Compiler) != "." {
		library, _ := filepath.Abs(api.Compiler)
		candidates = nil
		for _, layout := range headerLayouts {
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(library), layout))
			candidates = append(candidates, found...)
		}
	}
	for _, dir := range candidates {
		// A folder with none of these holds other software's headers, which a card cannot use.
		isCUDA := func(name string) bool { return exists(filepath.Join(dir, name)) }
		if !slices.ContainsFunc([]string{"cuda_fp16.h", "crt", "nv", "cccl"}, isCUDA) || slices.Contains(dirs, dir) {
			continue
		}
		dirs = append(dirs, dir)
		if isCUDA("cccl") { // where CUDA 13 has <cuda/std/...> and CUB
			dirs = append(dirs, filepath.Join(dir, "cccl"))
		}
	}
	return dirs
}

// ReportOptions have a compilation's log say how many registers each kernel uses.
func (api *API) ReportOptions() []string {
	options := []string{"--ptxas-options=-v"}
	if api.Toolkit.Major > 12 || api.Toolkit.Minor >= 9 { // whose own cache could skip the step that writes the log
		options = append(options, "--no-cache")
	}
	return options
}
