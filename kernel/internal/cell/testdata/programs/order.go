package main

import "fmt"

type node struct{ left, right int }

type point struct{ x, y int }

var (
	n     int
	nodes []node
	stack = []int{1, 2, 3}
	p     point
	name  = "a"
	m     = map[int]int{}
	arr   [2]float64
)

func next() int {
	n++
	p.x++
	name += "b"
	m[0]++
	arr[0]++
	return n
}

func build(depth int) int {
	i := len(nodes)
	nodes = append(nodes, node{})
	if depth > 0 {
		nodes[i].left = build(depth - 1)
		nodes[i].right = build(depth - 1)
	}
	return i
}

func pop() int {
	v := stack[len(stack)-1]
	stack = stack[:len(stack)-1]
	return v
}

func two() (int, int) { return n, next() }

func add(a, b int) int { return a*100 + b }

func main() {
	fmt.Println(n, next(), n)
	fmt.Println(n+next(), n*2+next())
	fmt.Println(p, p.x, name, m[0], arr, arr[0], next())
	fmt.Println(two())
	fmt.Println(add(n, next()), add(add(n, 0), next()))
	q := point{}
	fmt.Println(q, q.x, func() int { q.x++; return 0 }())
	a, b := n, next()
	before := n
	next()
	fmt.Println(a, b, before)
	if t := n; next() > t && n < next() {
		fmt.Println(t)
	}
	n += next()
	build(2)
	stack = append(stack, pop()*10)
	fmt.Println(n, nodes, stack, len(stack), pop())
	local := 1
	bump := func() int { local *= 2; return local }
	fmt.Println(local-bump(), float64(local)/float64(bump()))
}
