package gpu

import (
	"errors"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
)

// A browser compiles no kernels, and merely importing encoding/gob would enlarge its download.

func readImage(string) (image nv.Image, ok bool) { return image, false }

func writeImage(string, nv.Image) error { return errors.ErrUnsupported }
