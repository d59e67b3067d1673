package cell

import (
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/language"
)

// openString returns where the text of a string starts, if the code ends inside it.
func openString(code string) (start int, ok bool) {
	// A letter at the end tells a string that is open from one that has just been closed.
	for _, t := range lex(code + "x").tokens {
		if t.Token == token.STRING && t.start < len(code) && t.end > len(code) {
			return t.start + 1, true
		}
	}
	return 0, false
}

// completePath offers the files whose paths start with code[start:]. Folders end in a slash,
// and hidden files are offered once their dot is typed.
func completePath(code string, start int) (c language.Completion) {
	const most = 1000
	folder, prefix := filepath.Split(code[start:])
	c.Start, c.End = len(code)-len(prefix), len(code)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // a string need not be a path
	for _, entry := range entries {
		name := entry.Name()
		isHidden := name[0] == '.' && prefix == ""
		if !strings.HasPrefix(name, prefix) || isHidden || strings.ContainsAny(name, "\"`\\\n") || len(c.Matches) == most {
			continue
		}
		if info, err := os.Stat(folder + name); err == nil && info.IsDir() {
			name += "/"
		}
		c.Matches = append(c.Matches, language.Match{Text: name, Kind: "path"})
	}
	return c
}
