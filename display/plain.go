package display

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// The bounds on plain text.
const (
	mostCharacters = 20_000
	mostItems      = 200
	mostDepth      = 12
)

// plain returns v as %v would, but within bounds, and following pointers to
// composite values unless they lead in a circle.
func plain(v any, quote bool) string {
	p := printer{quote: quote, open: map[reference]bool{}}
	p.value(reflect.ValueOf(v), 0)
	return p.String()
}

type reference struct {
	address uintptr
	length  int
	kind    reflect.Type
}

type printer struct {
	strings.Builder
	quote bool
	open  map[reference]bool // what encloses the value in hand
}

func (p *printer) full() bool { return p.Len() > mostCharacters }

func (p *printer) text(s string, quote bool) {
	short := typeset.Clip(s, mostCharacters)
	if quote {
		p.WriteString(strconv.Quote(short))
	} else {
		p.WriteString(short)
	}
	if short != s {
		_, _ = fmt.Fprintf(p, " (%d bytes in all)", len(s))
	}
}

func (p *printer) value(v reflect.Value, depth int) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		p.WriteString("<nil>")
		return
	}
	if v.CanInterface() {
		switch x := v.Interface().(type) {
		case error, fmt.Stringer, fmt.Formatter:
			p.text(fmt.Sprint(x), false)
			return
		}
	}
	if kind := v.Kind(); (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice) && !v.IsNil() {
		r := reference{address: v.Pointer(), kind: v.Type()}
		if kind == reflect.Slice {
			r.length = v.Len()
		}
		if p.open[r] {
			p.WriteString("<cycle>")
			return
		}
		p.open[r] = true
		defer delete(p.open, r)
	}
	switch v.Kind() {
	case reflect.String:
		p.text(v.String(), p.quote)
	case reflect.Pointer:
		p.pointer(v, depth)
	case reflect.Struct:
		p.list("{", "}", v.NumField(), depth, func(i int) { p.value(v.Field(i), depth+1) })
	case reflect.Slice, reflect.Array:
		p.list("[", "]", v.Len(), depth, func(i int) { p.value(v.Index(i), depth+1) })
	case reflect.Map:
		var entries [][2]reflect.Value
		for key, value := range v.Seq2() {
			entries = append(entries, [2]reflect.Value{key, value})
		}
		slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
		p.list("map[", "]", len(entries), depth, func(i int) {
			p.value(entries[i][0], depth+1)
			p.WriteByte(':')
			p.value(entries[i][1], depth+1)
		})
	case reflect.Func, reflect.Chan:
		if v.IsNil() {
			p.WriteString("<nil>")
		} else {
			p.WriteString(v.Type().String())
		}
	default:
		_, _ = fmt.Fprint(p, v)
	}
}

func (p *printer) pointer(v reflect.Value, depth int) {
	switch v.Elem().Kind() {
	case reflect.Invalid:
		p.WriteString("<nil>")
	case reflect.Struct, reflect.Slice, reflect.Array, reflect.Map:
		p.WriteByte('&')
		p.value(v.Elem(), depth)
	default:
		_, _ = fmt.Fprintf(p, "%#x", v.Pointer())
	}
}

func (p *printer) list(open, close string, n, depth int, item func(int)) {
	p.WriteString(open)
	for i := range n {
		if i > 0 {
			p.WriteByte(' ')
		}
		if i == mostItems || depth >= mostDepth || p.full() {
			_, _ = fmt.Fprintf(p, "… (%d more)", n-i)
			break
		}
		item(i)
	}
	p.WriteString(close)
}

func compareKeys(a, b reflect.Value) int {
	if a.Kind() == reflect.Interface {
		a, b = a.Elem(), b.Elem()
	}
	switch {
	case a.Kind() != b.Kind() || !a.IsValid():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.Type() != b.Type():
		return cmp.Compare(a.Type().String(), b.Type().String())
	case a.Kind() == reflect.Struct || a.Kind() == reflect.Array:
		part, n := reflect.Value.Index, reflect.Value.Len
		if a.Kind() == reflect.Struct {
			part, n = reflect.Value.Field, reflect.Value.NumField
		}
		for i := range n(a) {
			if c := compareKeys(part(a, i), part(b, i)); c != 0 {
				return c
			}
		}
		return 0
	case a.Kind() == reflect.Pointer:
		return cmp.Compare(a.Pointer(), b.Pointer())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
