package backend

import "slices"

// Nest is a nest of loops over some axes of any number of views, outermost first. There is at
// least one loop. Loop does the same for four views, with no allocation.
type Nest struct {
	Shape   []int
	Strides [][]int // for each view
}

// nestOver returns the fewest loops that visit the given axes of the views in that order.
func nestOver(views []View, axes []int) Nest {
	most := max(len(axes), 1)
	room := make([]int, (1+len(views))*most)
	n := Nest{Shape: room[:0:most], Strides: make([][]int, len(views))}
	for _, axis := range axes {
		length, last := views[0].Shape[axis], len(n.Shape)-1
		if length == 1 {
			continue
		}
		merges := last >= 0
		for k := range views {
			merges = merges && room[(1+k)*most+last] == length*views[k].Strides[axis]
		}
		if merges {
			n.Shape[last] *= length
		} else {
			n.Shape, last = append(n.Shape, length), last+1
		}
		for k := range views {
			room[(1+k)*most+last] = views[k].Strides[axis]
		}
	}
	if len(n.Shape) == 0 {
		n.Shape = append(n.Shape, 1)
	}
	for k := range views {
		n.Strides[k] = room[(1+k)*most:][:len(n.Shape)]
	}
	return n
}

// Len is the number of places that the loops visit.
func (n Nest) Len() int { return (&View{Shape: n.Shape}).Len() }

// Nests plans an OpFuse. Rows visits the elements of the output, and items visits the values that
// are reduced to one of them. Both have the strides of each input. If nothing is reduced, rows
// follows the output's memory, and has its strides last.
func (c *Call) Nests() (rows, items Nest) {
	axes := make([]int, len(c.In[0].Shape))
	for i := range axes {
		axes[i] = i
	}
	kept, reduced := axes[:len(axes)-c.Axis], axes[len(axes)-c.Axis:]
	if c.Axis == 0 {
		views := slices.Concat(c.In, c.Out)
		sortByStride(kept, c.Out)
		return nestOver(views, kept), nestOver(views, nil)
	}
	sortByStride(reduced, c.In)
	return nestOver(c.In, kept), nestOver(c.In, reduced)
}

// sortByStride puts last the axes along which the views move least.
func sortByStride(axes []int, views []View) {
	reach := func(axis int) (total int) {
		for k := range views {
			total += abs(views[k].Strides[axis])
		}
		return total
	}
	slices.SortStableFunc(axes, func(a, b int) int { return reach(b) - reach(a) })
}

// AlongRows reports whether neighbours in memory are items of one row, rather than rows at one item.
func AlongRows(rows, items Nest) bool {
	innermostReach := func(n Nest) (total int) {
		for _, strides := range n.Strides {
			total += abs(strides[len(strides)-1])
		}
		return total
	}
	return rows.Len() == 1 || innermostReach(items) <= innermostReach(rows)
}
