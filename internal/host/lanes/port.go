package lanes

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// shortestLine is the fewest numbers of a matrix that the kernels can move.
const shortestLine = 4

// port joins a view of matrices to a region of the workspace. A list [batch, n] is a view of
// columns. The real numbers of one matrix, in the order in which they lie, are its line.
type port struct {
	bytes              []byte
	single             bool
	start              int // these four are counted in real numbers
	next, down, across int // the steps to the next matrix, row and column
	rows, cols, parts  int

	offsets  []int // of each number of a line, in its matrix
	places   []int // of each in the workspace, in bytes. A short line is padded.
	adjacent bool  // the offsets are 0, 1, 2 and so on
}

// port joins a view to a region. If lower is set, the numbers above the diagonal are dropped.
func (l *layout) port(v *backend.View, r region, lower bool) *port {
	parts := partsOf(v.DType)
	p := &port{
		bytes: v.Buf.(*backend.HostBuffer).Bytes, single: v.DType.Real() == backend.Float32,
		start: v.Offset * parts, next: v.Strides[0] * parts, rows: 1, cols: 1, parts: parts, adjacent: true,
	}
	if len(v.Shape) > 1 {
		p.rows, p.down = v.Shape[1], v.Strides[1]*parts
	}
	if len(v.Shape) > 2 {
		p.cols, p.across = v.Shape[2], v.Strides[2]*parts
	}
	length := p.rows * p.cols * parts
	tables := make([]int, length+max(length, shortestLine))
	p.offsets, p.places = tables[:length], tables[length:]
	l.longestLine = max(l.longestLine, len(p.places))

	perRow, perColumn := parts, p.rows*parts // steps along the line
	if p.across == parts {
		perRow, perColumn = p.cols*parts, parts
	}
	for j := range p.cols {
		for i := range p.rows {
			for part := range parts {
				k := i*perRow + j*perColumn + part
				p.offsets[k] = i*p.down + j*p.across + part
				p.adjacent = p.adjacent && p.offsets[k] == k
				if i >= j || !lower {
					p.places[k] = (r.at(i, j) + part) * l.vectorBytes
				}
			}
		}
	}
	return p
}

// element returns element (i, j) of a matrix.
func (p *port) element(matrix, i, j int) complex128 {
	var z [2]float64
	for part := range p.parts {
		k := p.start + matrix*p.next + i*p.down + j*p.across + part
		if p.single {
			z[part] = float64(backend.Slice[float32](p.bytes)[k])
		} else {
			z[part] = backend.Slice[float64](p.bytes)[k]
		}
	}
	return complex(z[0], z[1])
}

// inPlace returns the group's first line, if the kernels can reach all its lines where they are.
func (g *group[R]) inPlace(p *port) *R {
	numbers := backend.Slice[R](p.bytes)
	first := p.start + g.first*p.next
	end := max(first, first+(g.count-1)*p.next) + len(p.places)
	if !p.adjacent || p.single != (dense.DTypeOf[R]() == backend.Float32) || end > len(numbers) {
		return nil
	}
	return &numbers[first]
}

// gather loads the group's matrices into the workspace. Spare lanes repeat the last matrix.
func (g *group[R]) gather(p *port) {
	length := len(p.places)
	lines, step := g.inPlace(p), p.next
	if lines == nil || g.count != 1 && g.count != g.Lanes {
		lines, step = &g.lines[0], length
		for lane := range g.Lanes {
			line := g.lines[lane*length:][:length]
			start := p.start + (g.first+lane)*p.next
			switch {
			case lane >= g.count:
				copy(line, g.lines[(lane-1)*length:])
			case p.single:
				collect(line, backend.Slice[float32](p.bytes), start, p.offsets)
			default:
				collect(line, backend.Slice[float64](p.bytes), start, p.offsets)
			}
		}
	}
	if g.count == 1 {
		step = 0
	}
	g.Gather(&g.space[0], &p.places[0], length, lines, step)
}

// scatter undoes gather.
func (g *group[R]) scatter(p *port) {
	length := len(p.places)
	if lines := g.inPlace(p); lines != nil && g.count == g.Lanes && length == len(p.offsets) {
		g.Scatter(&g.space[0], &p.places[0], length, lines, p.next)
		return
	}
	g.Scatter(&g.space[0], &p.places[0], length, &g.lines[0], length)
	for lane := range g.count {
		line := g.lines[lane*length:]
		start := p.start + (g.first+lane)*p.next
		if p.single {
			distribute(backend.Slice[float32](p.bytes), start, p.offsets, line)
		} else {
			distribute(backend.Slice[float64](p.bytes), start, p.offsets, line)
		}
	}
}

func collect[R, T dense.Real](line []R, numbers []T, start int, offsets []int) {
	line = line[:len(offsets)]
	for k, offset := range offsets {
		line[k] = R(numbers[start+offset])
	}
}

func distribute[R, T dense.Real](numbers []T, start int, offsets []int, line []R) {
	line = line[:len(offsets)]
	for k, offset := range offsets {
		numbers[start+offset] = T(line[k])
	}
}
