package bench

import (
	"crypto/rand"
	"fmt"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/typeset"
)

// progress is a bar in the notebook. It has no plain text, so a terminal shows nothing.
type progress struct {
	id          string
	done, total int
}

func newProgress(total int) *progress {
	p := &progress{id: rand.Text(), total: total}
	_ = frontend.Current().Display(p.data("")) // text can always be encoded
	return p
}

func (p *progress) data(markup string) frontend.Data {
	return frontend.Data{Data: map[string]any{"text/html": markup}, Transient: map[string]any{frontend.DisplayID: p.id}}
}

func (p *progress) begin(step string) {
	_ = frontend.Current().Update(p.data(fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, p.done, p.total, typeset.HTML(step))))
	p.done++
}

func (p *progress) close() { _ = frontend.Current().Update(p.data("")) }
