package lanes

import "github.com/eigenpad/eigenpad/internal/backend"

// QR performs backend.OpSmallQR, in double precision as NumPy does. The reflections that
// turn A into R turn I into Qᴴ. It declines a matrix whose squares leave the range.
func QR(c *backend.Call) bool {
	const largestNorm = 0x1p450
	batch, m, n := c.In[0].Shape[0], c.In[0].Shape[1], c.In[0].Shape[2]
	l, kernels := newLayout[float64](batch, partsOf(c.In[0].DType))
	a, adjoint, norm := l.matrix(m, n), l.matrix(m, m), l.reals(1)
	input := l.port(&c.In[0], a, false)
	q, r := l.port(&c.Out[0], adjoint.transposed(), false), l.port(&c.Out[1], a, false)
	return each(l, kernels, 20+m*n*(m+n)/4, func(g *group[float64]) bool {
		g.gather(input)
		g.Norm1(g.start(a), m, n, g.start(norm))
		for _, x := range g.vector(norm.first) {
			if !(x <= largestNorm) {
				return false
			}
		}
		g.Identity(g.start(adjoint), m, m)
		if unreliable := g.Triangularise(g.start(a), m, min(m, n), n+m); unreliable != 0 {
			return false
		}
		g.conjugate(adjoint, q.cols, m)
		g.scatter(q)
		g.scatter(r)
		return true
	})
}
