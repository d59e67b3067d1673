package lanes

import (
	"unsafe"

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
	p := &l.ports[l.portCount]
	l.portCount++
	*p = port{
		bytes: v.Buf.(*backend.HostBuffer).Bytes, single: v.DType.Real() == backend.Float32,
		start: v.Offset * parts, next: v.Strides[0] * parts, rows: 1, cols: 1, parts: parts,
	}
	if len(v.Shape) > 1 {
		p.rows, p.down = v.Shape[1], v.Strides[1]*parts
	}
	if len(v.Shape) > 2 {
		p.cols, p.across = v.Shape[2], v.Strides[2]*parts
	}
	length := p.rows * p.cols * parts
	used := len(l.tables)
	l.tables = append(l.tables, make([]int, length+max(length, shortestLine))...)
	p.offsets, p.places = l.tables[used:][:length], l.tables[used+length:]
	l.longestLine = max(l.longestLine, len(p.places))

	perRow, perColumn := parts, p.rows*parts // steps along the line
	if p.across == parts {
		perRow, perColumn = p.cols*parts, parts
	}
	p.adjacent = (p.rows == 1 || p.down == perRow) && (p.cols == 1 || p.across == perColumn)
	offsets, places := p.offsets, p.places[:length]
	down, placeDown := p.down, r.down*l.vectorBytes
	for j := range p.cols {
		for part := range parts {
			k, offset, place := j*perColumn+part, j*p.across+part, (r.at(0, j)+part)*l.vectorBytes
			for range p.rows {
				offsets[k], places[k] = offset, place
				k, offset, place = k+perRow, offset+down, place+placeDown
			}
			for i := 0; i < j && lower; i++ {
				places[i*perRow+j*perColumn+part] = 0
			}
		}
	}
	return p
}

// join gives each view a port to the region in its place. Any further regions are not used.
func (l *layout) join(views []backend.View, regions ...region) []port {
	for i := range views {
		l.port(&views[i], regions[i], false)
	}
	return l.ports[l.portCount-len(views) : l.portCount]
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
	length := len(p.offsets)
	switch lines := g.inPlace(p); {
	case lines != nil && g.count == g.Lanes && length >= shortestLine:
		g.Scatter(&g.space[0], &p.places[0], length, lines, p.next)
	case lines != nil && g.count == 1 && length >= shortestLine:
		g.Scatter(&g.space[0], &p.places[0], length, &g.lines[0], length)
		copy(unsafe.Slice(lines, length), g.lines)
	case p.single:
		distribute(g, p, backend.Slice[float32](p.bytes))
	default:
		distribute(g, p, backend.Slice[float64](p.bytes))
	}
}

func collect[R, T dense.Real](line []R, numbers []T, start int, offsets []int) {
	line = line[:len(offsets)]
	for k, offset := range offsets {
		line[k] = R(numbers[start+offset])
	}
}

// distribute is scatter, one number at a time.
func distribute[R, T dense.Real](g *group[R], p *port, numbers []T) {
	start, next := p.start+g.first*p.next, p.next
	for k, offset := range p.offsets {
		to := start + offset
		for _, x := range g.space[p.places[k]/int(unsafe.Sizeof(R(0))):][:g.count] {
			numbers[to] = T(x)
			to += next
		}
	}
}
