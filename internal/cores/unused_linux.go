package cores

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"sync"
)

const canLook = true

var thisMachine = sync.OnceValue(func() machine { return newMachine(os.DirFS("/proc")) })

func unused(enough int) int { return thisMachine().unused(enough) }

// machine is what Linux's /proc tells of the whole computer, even inside a container.
type machine struct {
	proc  fs.FS
	cores int
}

func newMachine(proc fs.FS) machine {
	stat, _ := fs.ReadFile(proc, "stat")
	return machine{proc, len(regexp.MustCompile(`(?m)^cpu\d`).FindAll(stat, -1))}
}

// unused returns how many cores no other process wants just now. It stops counting at enough.
func (m machine) unused(enough int) int {
	var average float64
	var runnable int
	text, _ := fs.ReadFile(m.proc, "loadavg")
	if _, err := fmt.Sscanf(string(text), "%f %f %f %d/", &average, &average, &average, &runnable); err != nil || m.cores == 0 {
		return enough
	}
	if m.cores-(runnable-1) >= enough { // this thread is one of them
		return enough
	}
	return m.cores - (runnable - m.ownRunnable())
}

func (m machine) ownRunnable() (count int) {
	threads, _ := fs.ReadDir(m.proc, "self/task")
	for _, thread := range threads {
		// The state follows the name, which is in brackets.
		stat, _ := fs.ReadFile(m.proc, "self/task/"+thread.Name()+"/stat")
		if bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" R")) {
			count++
		}
	}
	return max(count, 1)
}
