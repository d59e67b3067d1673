package gpu

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
)

func (d *Device) compile(source nv.Source) (nv.Image, error) {
	return compileCached(d.api, d.target, source)
}

// compileCached builds a program, or takes it from the user's cache directory. The
// cache is only a convenience: an entry that is damaged, or cannot be written,
// costs a compilation and nothing else.
func compileCached(api *nv.API, target string, source nv.Source) (nv.Image, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return api.Compile(source, target)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []any{api.Compiler, api.Toolkit, target, source}))
	path := filepath.Join(dir, "eigenpad", "kernels", fmt.Sprintf("%x", key))
	if image, ok := readImage(path); ok {
		return image, nil
	}
	image, err := api.Compile(source, target)
	if err == nil {
		_ = writeImage(path, image)
	}
	return image, err
}
