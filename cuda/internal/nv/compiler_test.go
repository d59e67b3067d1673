package nv_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
)

func TestHeadersAreFoundBesideNVRTC(t *testing.T) {
	layouts := map[string]struct{ library, files, want []string }{
		"conda": {
			[]string{"lib"}, []string{"include/zlib.h", "targets/x/include/cuda_fp16.h", "targets/x/include/cccl/cub"},
			[]string{"targets/x/include", "targets/x/include/cccl"},
		},
		"toolkit": {[]string{"lib64"}, []string{"include/cuda_fp16.h"}, []string{"include"}},
		"wheels": {
			[]string{"nvidia", "cuda_nvrtc", "lib"},
			[]string{"nvidia/cuda_nvcc/include/crt/mma.h", "nvidia/cuda_nvrtc/include/nvrtc.h", "nvidia/cuda_runtime/include/cuda_fp16.h"},
			[]string{"nvidia/cuda_nvcc/include", "nvidia/cuda_runtime/include"},
		},
	}
	for name, layout := range layouts {
		root := t.TempDir()
		for _, file := range layout.files {
			if err := os.MkdirAll(filepath.Join(root, file), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		api := &nv.API{Compiler: filepath.Join(root, filepath.Join(layout.library...), "libnvrtc.so.13")}
		var got []string
		for _, dir := range api.Headers() {
			relative, _ := filepath.Rel(root, dir)
			got = append(got, filepath.ToSlash(relative))
		}
		if !slices.Equal(got, layout.want) {
			t.Errorf("%s: got %q, want %q", name, got, layout.want)
		}
	}
}
