package measure

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Row is the calls of one function that agree in shapes, dtype and devices.
type Row struct {
	Call   string // such as "linalg.Solve"
	Shapes string // of its arrays
	// DType is the widest in which its steps computed; for transfers alone, empty.
	DType   string
	Devices string // where its steps ran, in order of first use
	// Emulated is the lower precision that its products emulated, if any.
	Emulated backend.Precision

	Count       int
	Elapsed     time.Duration
	Touched     int // bytes of operands read and written, where they lay
	Transferred int // bytes between the host and a device
}

func (r *Row) add(more Row) {
	r.Count += more.Count
	r.Elapsed += more.Elapsed
	r.Touched += more.Touched
	r.Transferred += more.Transferred
}

// Profile is what a Recorder saw, in order of first appearance. Calls that only
// make a view, or touch one element on the host, do no work and are not listed.
type Profile struct {
	Rows []Row
	Wall time.Duration
}

// mostRows bounds memory when shapes never repeat. Later kinds of call share one row.
const mostRows = 500

// Recorder builds a Profile. It slows each step by some microseconds, and keeps
// a GPU from working ahead. Calls of one function from several goroutines at
// once may be counted as one.
type Recorder struct {
	start  time.Time
	former tensor.Observer

	mu      sync.Mutex
	stopped bool
	pending map[string]*call // by the function's name
	index   map[Row]int      // of rows, by the fields that name them
	rows    []Row
}

// call is a public function that has not returned yet.
type call struct {
	Row
	devices []string
	widest  backend.DType
}

// Start begins recording, until Stop. Recorders may nest.
func Start() *Recorder {
	_ = Sync() // earlier work is not ours; a failure will show again in the next call
	r := &Recorder{start: time.Now(), pending: map[string]*call{}, index: map[Row]int{}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.former = tensor.Observe(r)
	return r
}

// Stop ends the recording. Call it even if the code panics.
func (r *Recorder) Stop() Profile {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		r.stopped = true
		tensor.Observe(r.former)
	}
	for name := range r.pending {
		r.finish(name, "")
	}
	return Profile{slices.Clone(r.rows), time.Since(r.start)}
}

// Step implements tensor.Observer.
func (r *Recorder) Step(s tensor.Step) {
	name, _ := caller()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.former != nil {
		r.former.Step(s)
	}
	if s.Call != nil && s.Call.Op == backend.OpFuse {
		// The pass is not the work of whichever call happened to need its result.
		name = passName(s.Call)
		defer r.finish(name, backend.FormatShape(s.Call.In[0].Shape))
	}
	c := r.pending[name]
	if c == nil {
		c = &call{Row: Row{Call: name, Count: 1}}
		r.pending[name] = c
	}
	if !slices.Contains(c.devices, s.Device) {
		c.devices = append(c.devices, s.Device)
	}
	c.add(Row{Elapsed: s.Elapsed, Transferred: s.Transferred})
	if s.Call == nil {
		return
	}
	if s.Emulated {
		c.Emulated = s.Call.Precision
	}
	for i, v := range slices.Concat(s.Call.In, s.Call.Out) {
		passes := 1
		if out := i - len(s.Call.In); out >= 0 {
			c.Shapes = cmp.Or(c.Shapes, backend.FormatShape(v.Shape)) // for a function that is given no array
			if s.Call.Reads(out) {
				passes = 2
			}
		}
		if v.Buf != nil {
			lo, hi := v.Span()
			c.Touched += passes * min(v.Len(), hi-lo) * v.DType.Size()
			c.widest = max(c.widest, v.DType)
			c.DType = c.widest.String()
		}
	}
}

// passName lists the first functions of a fused pass, and its reduction.
func passName(c *backend.Call) string {
	const listed = 8
	steps, _ := c.Steps() // a formula that is wrong has failed already
	var names []string
	for _, s := range steps[:min(len(steps), listed)] {
		names = append(names, s.Name())
	}
	if len(steps) > listed {
		names = append(names, fmt.Sprintf("(%d more)", len(steps)-listed))
	}
	if c.Axis > 0 {
		names = append(names, c.Fn.String())
	}
	return "fused: " + strings.Join(names, " ")
}

// Returned implements tensor.Observer.
func (r *Recorder) Returned(shapes [][]int) {
	name, outermost := caller()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.former != nil {
		r.former.Returned(shapes)
	}
	if r.pending[name] != nil && outermost {
		var list []string
		for _, shape := range shapes[:min(len(shapes), 4)] {
			list = append(list, backend.FormatShape(shape))
		}
		if len(shapes) > len(list) {
			list = append(list, "...")
		}
		r.finish(name, strings.Join(list, " "))
	}
}

func (r *Recorder) finish(name, shapes string) {
	c := r.pending[name]
	delete(r.pending, name)
	key := Row{Call: name, Shapes: cmp.Or(shapes, c.Shapes), DType: c.DType, Devices: strings.Join(c.devices, ", ")}
	key.Emulated = c.Emulated
	if _, known := r.index[key]; !known && len(r.rows) >= mostRows {
		key = Row{Call: "other calls"}
	}
	if _, known := r.index[key]; !known {
		r.index[key], r.rows = len(r.rows), append(r.rows, key)
	}
	r.rows[r.index[key]].add(c.Row)
}

const module = "github.com/eigenpad/eigenpad/"

// A row is named for a function of a public package, which may reach the devices through helpers.
var (
	publicPackages = strings.Fields("linalg linalg/blas linalg/lapack linalg/sparse")
	helperPackages = strings.Fields(`internal/tensor internal/factor linalg/internal/classic
		internal/csr internal/multifrontal internal/host/dense linalg/sparse/internal/krylov`)
)

var receiver = strings.NewReplacer("(*Array).", "", "(*Matrix).", "", "fused.", "", "(*", "", ")", "")

// caller names the public function that the user's code called to get here, and
// tells whether it has called no other. Reading the stack costs the library
// nothing while nobody is profiling.
func caller() (name string, outermost bool) {
	var counters [48]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters[:])])
	depth := 0
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		pkg, function, _ := strings.Cut(strings.TrimPrefix(frame.Function, module), ".")
		public, helper := slices.Contains(publicPackages, pkg), slices.Contains(helperPackages, pkg)
		if depth > 0 && !public && !helper {
			break
		}
		if public && function != "Try" && token.IsExported(function[strings.LastIndex(function, ".")+1:]) {
			// A method that hands over to the function of its name is one call.
			if outer := path.Base(pkg) + "." + receiver.Replace(function); outer != name {
				name, depth = outer, depth+1
			}
		}
	}
	return cmp.Or(name, "other work"), depth <= 1
}
