package cudatest

import "testing"

// The tests that drive the built program read the folder from this one's log.
func TestDoubleStartsWithNothingLive(t *testing.T) {
	d := UseDouble(t)
	for kind, n := range d.Live() {
		if n != 0 {
			t.Errorf("%d of kind %s", n, kind)
		}
	}
	t.Log("the double is in", d.Dir)
}
