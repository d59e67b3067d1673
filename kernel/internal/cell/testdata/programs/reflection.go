package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
	"text/template"
	"time"
)

type Level int

func (l Level) String() string                { return [...]string{"low", "high"}[l] }
func (l Level) MarshalText() ([]byte, error)  { return []byte(l.String()), nil }
func (l *Level) UnmarshalText(b []byte) error { *l = Level(len(b) - 3); return nil }

type base struct {
	ID int `json:"id" xml:"id,attr"`
}

func (b base) Twice() int { return 2 * b.ID }

type Item struct {
	base
	Level  Level
	Tags   map[Level][]string `xml:"-"`
	Next   *Item              `json:",omitempty"`
	When   time.Duration
	hidden Level
}

type Money struct{ cents int64 }

func (m Money) Format(f fmt.State, verb rune) {
	w, _ := f.Width()
	fmt.Fprintf(f, "%c%d:%d", verb, w, m.cents)
}

type multi []error

func (m multi) Error() string   { return fmt.Sprint(len(m), " errors") }
func (m multi) Unwrap() []error { return m }

type timeout struct{}

func (*timeout) Error() string     { return "timeout" }
func (*timeout) Timeout() bool     { return true }
func (*timeout) Is(err error) bool { return err == io.EOF }

type upper struct{ io.Reader }

func (u upper) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	copy(p, bytes.ToUpper(p[:n]))
	return n, err
}

type Stamp time.Time

type Pair[K comparable, V any] struct {
	Key K
	Val V
}

type Op func(int) int

func (o Op) Twice(x int) int { return o(o(x)) }

type Set map[string]bool

func (s Set) String() string { return fmt.Sprint(len(s), " members") }

type handle struct{ p *int }

func (h handle) String() string { return fmt.Sprint("handle ", *h.p) }

type key struct{}

type counter struct {
	sync.Mutex
	strings.Builder
}

type Tree map[string]Tree

type List []List

func main() {
	item := Item{base{1}, 1, map[Level][]string{0: {"a"}}, &Item{}, time.Second, 1}
	text, _ := json.Marshal(item)
	var back Item
	fmt.Println(string(text), json.Unmarshal(text, &back), back.Level, back.Tags, back.ID)
	text, err := xml.Marshal(item)
	fmt.Println(string(text), err)
	item.Next = nil
	fmt.Printf("%v\n%+v\n%#v\n%T %d %6x\n", item, item, item, &item, item.Level, Money{5})
	template.Must(template.New("").Parse("{{.Twice}} {{.Level}} {{.ID}}\n")).Execute(os.Stdout, item)

	t := reflect.TypeOf(item)
	fmt.Println(t.Name(), t.PkgPath(), t.Kind(), t.NumField(), t.Field(0).Anonymous, t.Field(3).Tag, t.NumMethod(), t.Size())
	fmt.Println(reflect.ValueOf(item).MethodByName("Twice").Call(nil)[0], t.Method(0).Func.Call([]reflect.Value{reflect.ValueOf(item)})[0])
	fmt.Println(reflect.DeepEqual(item, item), reflect.DeepEqual(Level(1), 1), reflect.TypeFor[[]Pair[string, Level]](), reflect.PointerTo(t) == reflect.TypeOf(&item))

	err = fmt.Errorf("outer: %w", multi{io.ErrClosedPipe, &timeout{}})
	var timed interface{ Timeout() bool }
	var other interface{ Other() }
	fmt.Println(err, errors.Is(err, io.EOF), errors.As(err, &timed), timed.Timeout(), errors.As(err, &other))

	io.Copy(os.Stdout, upper{strings.NewReader("quiet\n")})
	var buf bytes.Buffer
	binary.Write(&buf, binary.LittleEndian, Pair[uint16, float32]{1, 2})
	fmt.Println(buf.Bytes(), binary.BigEndian.Uint16(buf.Bytes()))
	buf.Reset()
	var decoded []Pair[string, float64]
	fmt.Println(gob.NewEncoder(&buf).Encode([]Pair[string, float64]{{"a", 1}}), gob.NewDecoder(&buf).Decode(&decoded), decoded)

	stamp := Stamp(time.Unix(86400, 0).UTC())
	fmt.Println(time.Time(stamp).Weekday(), context.WithValue(context.Background(), key{}, 3).Value(key{}))
	seven := 7
	var twice interface{ Twice(int) int } = Op(func(x int) int { return x * x })
	fmt.Println(twice.Twice(3), Set{"a": true}, handle{&seven}, &handle{&seven}, []fmt.Stringer{nil, Level(0)}, (*Level)(nil), Level(5))

	var c counter
	var locker sync.Locker = &c
	locker.Lock()
	fmt.Fprint(&c, "built")
	locker.Unlock()
	fmt.Println(&c, Tree{"a": {"b": nil}}, append(List{{}}, List{{}, {}}), map[any]int{Level(1): 1, 1: 2}[Level(1)])
	anonymous := struct {
		Level
		n int
	}{1, 2}
	fmt.Printf("%v %T %T\n", anonymous, anonymous, struct{ A, b []Level }{})
}
