package display_test

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/linalg"
)

func part(d display.Data, mime string) string {
	s, _ := d.Data[mime].(string)
	return s
}

func text(v any) string   { return part(display.Auto(v), display.MIMETypeText) }
func markup(v any) string { return part(display.Auto(v), display.MIMETypeHTML) }
func latex(v any) string  { return part(display.Auto(v), display.MIMETypeLatex) }

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%.1500s", want, got)
		}
	}
}

func refuses(t *testing.T, kind error, cause string, f func()) {
	t.Helper()
	if err := linalg.Try(f); !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %v about %q", err, kind, cause)
	}
}

var embedded = regexp.MustCompile(`data:image/svg\+xml;base64,([^"]*)`)

// pictures returns the SVGs in v's markup.
func pictures(v any) []string {
	var list []string
	for _, match := range embedded.FindAllStringSubmatch(markup(v), -1) {
		svg, _ := base64.StdEncoding.DecodeString(match[1])
		list = append(list, string(svg))
	}
	return list
}

// words checks that an SVG is sound, and returns what is written in it.
func words(t interface{ Fatalf(string, ...any) }, svg string) []string {
	var list []string
	element := ""
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return list
		} else if err != nil {
			t.Fatalf("bad SVG: %v", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if element = token.Name.Local; !strings.Contains(" svg style path text image g animate ", " "+element+" ") {
				t.Fatalf("a <%s> element", element)
			}
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Fatalf("%s=%.200q", a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			if element == "text" {
				list = append(list, string(token))
			}
		}
	}
}
