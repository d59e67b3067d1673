package gpu

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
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

// An entry is a checksum and then the image. The checksum also makes it safe
// for two processes to write one entry at once.
func readImage(path string) (image nv.Image, ok bool) {
	data, _ := os.ReadFile(path)
	if len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return image, false
	}
	ok = gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&image) == nil
	return image, ok
}

func writeImage(path string, image nv.Image) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(image); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	sum := sha256.Sum256(body.Bytes())
	return os.WriteFile(path, append(sum[:], body.Bytes()...), 0o600)
}
