package addons

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

// Browsers keep an extension for a year, unless its address changes.
func TestTheScriptsAddressFollowsItsText(t *testing.T) {
	script, _ := Files.ReadFile(Folders[0] + "/static/remoteEntry.js")
	manifest, _ := Files.ReadFile(Folders[0] + "/package.json")
	if want := fmt.Sprintf(`"static/remoteEntry.js?%.4x"`, sha256.Sum256(script)); !strings.Contains(string(manifest), want) {
		t.Errorf("package.json must load %s", want)
	}
}
