package api

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// layers says which folders of the module a folder's code may import, besides
// its own. The first row that holds a package applies. Tests may import anything.
var layers = []struct{ folder, mayImport string }{
	{"cmd", "kernel cuda display linalg internal notebooks install/addons"},
	{"bench", "linalg internal"},
	{"notebooks", ""},
	{"install/gpu-bundle", "linalg internal/benchsuite internal/frontend"},
	{"install", ""},
	{"kernel/internal/dispatch", "kernel/internal/language kernel/internal/message internal/frontend"},
	{"kernel", "cuda display linalg internal"},
	{"cuda", "linalg internal"},
	{"display", "linalg internal"},
	// These two draw through display, as a user would.
	{"linalg/bench", "display linalg internal/atomicfile internal/backend internal/measure internal/sheet internal/tensor internal/version"},
	{"linalg/steps", "display linalg internal/sheet internal/tensor internal/typeset"},
	{"linalg", "internal"},
	{"internal/benchsuite", "linalg"},
	{"internal/conformance", "linalg internal"},
	{"internal", ""},
}

func TestImportsFollowTheLayers(t *testing.T) {
	within := func(path, folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") }
	for _, platform := range [][]string{native, browser} {
		for _, p := range load(t, packages.NeedImports|packages.NeedFiles, platform, "./...") {
			if len(p.GoFiles) == 0 {
				continue
			}
			i := slices.IndexFunc(layers, func(l struct{ folder, mayImport string }) bool { return within(p.PkgPath, l.folder) })
			if i < 0 {
				t.Errorf("%s is in no layer", p.PkgPath)
				continue
			}
			allowed := append(strings.Fields(layers[i].mayImport), layers[i].folder)
			for path := range p.Imports {
				if strings.HasPrefix(path, module) && !slices.ContainsFunc(allowed, func(folder string) bool { return within(path, folder) }) {
					t.Errorf("%s may not import %s", p.PkgPath, path)
				}
			}
		}
	}
}
