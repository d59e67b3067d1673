package dispatch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// History is not kept on disk, so there is only one session.
const historySession = 1

type entry struct {
	number int
	code   string
	output *string
}

type historyRequest struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	N       *int   `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

func (d *Dispatcher) recall(j *job) (any, error) {
	request := historyRequest{Pattern: "*"}
	if err := j.Decode(&request); err != nil {
		return nil, err
	}
	wanted, err := request.filter()
	if err != nil {
		return nil, err
	}
	rows := [][3]any{}
	seen := map[string]bool{}
	for _, e := range slices.Backward(d.history) {
		if request.N != nil && len(rows) >= *request.N {
			break
		}
		if !wanted(e) || request.Unique && seen[e.code] {
			continue
		}
		seen[e.code] = true
		row := [3]any{historySession, e.number, e.code}
		if request.Output {
			row[2] = [2]any{e.code, e.output}
		}
		rows = append(rows, row)
	}
	slices.Reverse(rows)
	return message.Object{"status": message.OK, "history": rows}, nil
}

func (r historyRequest) filter() (func(entry) bool, error) {
	switch r.Access {
	case "tail":
		return func(entry) bool { return true }, nil
	case "range":
		current := r.Session == 0 || r.Session == historySession
		return func(e entry) bool { return current && e.number >= r.Start && (r.Stop == 0 || e.number < r.Stop) }, nil
	case "search":
		wild := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(r.Pattern))
		glob, err := regexp.Compile("(?s)^" + wild + "$")
		return func(e entry) bool { return glob.MatchString(e.code) }, err
	}
	return nil, fmt.Errorf("hist_access_type is %q, not tail, range or search", r.Access)
}
