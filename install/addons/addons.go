// Package addons holds what `eigenpad install` puts in Jupyter's data folder besides the
// kernel: an extension of JupyterLab, and a template for nbconvert's PDF.
package addons

import "embed"

// Files are laid out as in the data folder.
//
//go:embed labextensions nbconvert
var Files embed.FS

// Folders are those of Files that belong to Eigenpad alone.
var Folders = []string{"labextensions/eigenpad-outputs", "nbconvert/templates/eigenpad"}
