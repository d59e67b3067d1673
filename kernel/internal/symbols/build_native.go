//go:build !js

package symbols

import "os"

const build = "Eigenpad"

// Chdir is os.Chdir.
func Chdir(dir string) error { return os.Chdir(dir) }
