// Package kernel is Eigenpad's Jupyter kernel for Go.
//
// Cells run in a second process of the calling program, so that the kernel
// outlives a fault that aborts Go's runtime. A program that calls Serve or Run
// must therefore call Init first thing in main.
package kernel

import (
	"runtime"
	"strings"

	"github.com/eigenpad/eigenpad/internal/version"
	"github.com/eigenpad/eigenpad/kernel/internal/dispatch"
)

const languageName = "go"

func info() dispatch.Info {
	goVersion := strings.TrimPrefix(runtime.Version(), "go")
	return dispatch.Info{
		Implementation: "eigenpad",
		Version:        version.String(),
		Banner:         "Eigenpad " + version.String() + ": Go " + goVersion + " with linear algebra. Type %help for help.",
		Language: dispatch.LanguageInfo{
			Name:           languageName,
			Version:        goVersion,
			MIMEType:       "text/x-go",
			FileExtension:  ".go",
			PygmentsLexer:  "go",
			CodeMirrorMode: "go",
		},
	}
}
