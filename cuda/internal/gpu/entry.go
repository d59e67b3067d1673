//go:build !js

package gpu

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
	"path/filepath"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
)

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
