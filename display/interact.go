package display

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
)

// Control is an input of [Interact].
type Control struct {
	name                string
	lo, hi, step, value float64
}

// Slider returns a control that runs from lo to hi in steps, and starts at lo.
func Slider(name string, lo, hi, step float64) Control {
	if !figure.Finite(hi-lo) || lo >= hi || !(step > 0 && step <= hi-lo) {
		fail("Slider", linalg.ErrArgument, "need lo < hi and a positive step that fits, not %g to %g by %g", lo, hi, step)
	}
	return Control{name, lo, hi, step, lo}
}

// At returns the control with another starting value.
func (c Control) At(value float64) Control {
	if !(value >= c.lo && value <= c.hi) {
		fail("At", linalg.ErrArgument, "%g is outside the range from %g to %g", value, c.lo, c.hi)
	}
	c.value = value
	return c
}

// String gives the name and the value.
func (c Control) String() string { return fmt.Sprintf("%s = %g", c.name, c.value) }

func (c Control) whole() bool {
	return c.lo == math.Trunc(c.lo) && c.step == math.Trunc(c.step) && c.value == math.Trunc(c.value)
}

// decimals is how many places the slider's values have.
func (c Control) decimals() (n int) {
	for _, x := range []float64{c.lo, c.step, c.value} {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
		n = max(n, len(fraction))
	}
	return n
}

// Interact shows sliders, and calls f whenever one moves. f takes a float64 or
// an int for each. What it returns, prints or shows replaces the previous call's
// output, which stays in the notebook when the kernel has gone.
//
//	display.Interact(func(n int) any { return gallery.Hilbert(n) }, display.Slider("n", 1, 8, 1))
//
// The sliders need the jupyterlab_widgets extension. A program with no notebook
// calls f once.
func Interact(f any, controls ...Control) {
	const op = "Interact"
	fn := reflect.ValueOf(f)
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().NumIn() != len(controls) {
		fail(op, linalg.ErrArgument, "need a function with a parameter for each of %d sliders, not %T",
			len(controls), f)
	}
	s := &session{fn: fn, controls: append([]Control(nil), controls...)}
	for i, c := range controls {
		zero := reflect.Zero(fn.Type().In(i))
		holds := zero.CanFloat() || zero.CanInt() && c.whole()
		if c.step == 0 || !holds {
			fail(op, linalg.ErrArgument, "parameter %d is %v, which cannot hold the values of the slider %q",
				i+1, zero.Type(), c.name)
		}
	}
	for i := range controls {
		if view, err := s.open(i); err == nil {
			check(op, Display(view))
		}
	}
	s.run()
}

// session is a function with its sliders. Its output is an ordinary display, not
// a widget, so that it is saved and exported like any other.
type session struct {
	fn       reflect.Value
	controls []Control
	out      *Output
}

func (s *session) open(i int) (view Data, err error) {
	c := &s.controls[i]
	kind, format := "FloatSlider", fmt.Sprintf(".%df", min(c.decimals(), 12))
	if c.whole() {
		kind, format = "IntSlider", "d"
	}
	size := MIMEMap{"width": "460px", "max_width": "100%"}
	layout, err := openWidget(class{"base", "Layout"}, class{"base", "Layout"}, size, nil)
	if err != nil {
		return view, err
	}
	wholeName := MIMEMap{"description_width": "initial"}
	style, err := openWidget(class{"controls", "SliderStyle"}, class{"base", "Style"}, wholeName, nil)
	if err != nil {
		return view, err
	}
	// The widget typesets its description, and no markup can be put in to stop that.
	name := strings.NewReplacer("$", "＄", `\`, "＼").Replace(c.name)
	slider, err := openWidget(class{"controls", kind}, class{"controls", kind}, MIMEMap{
		"description": name, "min": c.lo, "max": c.hi, "step": c.step, "value": c.value,
		"readout_format": format, "layout": layout.reference(), "style": style.reference(),
	}, func(state MIMEMap) {
		if value, ok := state["value"].(float64); ok {
			// The browser adds steps in binary, and sends 0.30000000000000004.
			value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
			value = max(c.lo, min(c.hi, value))
			if value != c.value {
				c.value = value
				s.run()
			}
		}
	})
	if err != nil {
		return view, err
	}
	text := fmt.Sprintf("slider for %s from %g to %g; run the cell to move it", c.name, c.lo, c.hi)
	return slider.view(text), nil
}

func (s *session) run() {
	var arguments []reflect.Value
	var setting []string
	for i, c := range s.controls {
		arguments = append(arguments, reflect.ValueOf(c.value).Convert(s.fn.Type().In(i)))
		setting = append(setting, c.String())
	}
	captured := &capture{Frontend: frontend.Current()}
	detach := frontend.Attach(captured)
	defer func() {
		// The output of an earlier setting must not stay beside this one.
		failure := recover()
		if failure != nil {
			_ = captured.Display(problem(fmt.Errorf("%v", failure)))
		}
		detach()
		if d := captured.finish(strings.Join(setting, ", ")); s.out == nil {
			s.out = Live(d)
		} else {
			s.out.Update(d)
		}
		if failure != nil {
			panic(failure)
		}
	}()
	var results []any
	for _, result := range s.fn.Call(arguments) {
		if err, ok := result.Interface().(error); ok {
			results = append(results, problem(err))
		} else if result.Interface() != nil {
			results = append(results, result.Interface())
		}
	}
	Show(results...)
}
