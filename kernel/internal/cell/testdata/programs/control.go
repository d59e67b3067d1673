package main

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

func try(f func()) {
	defer func() {
		r := recover()
		_, isRuntime := r.(runtime.Error)
		fmt.Println(r, isRuntime)
	}()
	f()
}

type guard struct{ name string }

func (g guard) catch()    { fmt.Println(g.name, recover()) }
func (g *guard) pointer() { fmt.Println(g.name, recover()) }

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer fmt.Println("count done")
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func find() (a int, err error) {
	defer func() { a *= 2 }()
outer:
	for i := range count(3) {
		for j := range count(3) {
			defer func() { a += j }()
			if j == 1 && i == 0 {
				continue outer
			}
			if i == 1 {
				return 10, errors.New("found")
			}
		}
	}
	return
}

func unnamed() (int, string) {
	defer func() { recover() }()
	panic("lost")
}

func local[T any](v T) any {
	type box struct {
		v    T
		next *box
	}
	return box{v: v}
}

type Number interface{ ~int | ~float64 }

type Vec[T Number] []T

func (v Vec[T]) Dot(w Vec[T]) (s T) {
	for i := range v {
		s += v[i] * w[i]
	}
	return
}

func describe[T any](v T) string {
	switch x := any(v).(type) {
	case nil:
		return "nil"
	case int, uint:
		return fmt.Sprint("integer ", x)
	case func() int:
		return fmt.Sprint("func ", x())
	case error:
		return x.Error()
	case []T:
		return "slice"
	}
	return fmt.Sprintf("%T", v)
}

func main() {
	try(func() { defer guard{"value"}.catch(); panic(1) })
	try(func() { var c interface{ catch() } = &guard{"interface"}; defer c.catch(); panic(2) })
	try(func() { f := (&guard{"bound"}).pointer; defer f(); panic(3) })
	try(func() { defer recover(); panic(4) })
	try(func() { defer panic(5); panic(6) })
	try(func() { panic(nil) })
	try(func() { var f func(); defer f(); fmt.Println("before") })
	try(func() { var e error; _ = e.Error() })
	try(func() { _ = any([]int{}) == any([]int{}) })
	try(func() { _ = map[any]int{[]int{}: 1} })
	try(func() { c := make(chan int); defer close(c); close(c) })
	try(func() { c := make(chan int, 1); close(c); c <- 1 })
	try(func() { _ = [4]int([]int{1}) })
	try(func() { s, i := "abc", 5; _ = s[i] })
	try(func() { s, i := "abc", 5; _ = s[i:] })
	try(func() { s, i := []int{1}, uint8(200); s[i]++ })
	try(func() { n := 2; _ = make([]int, n, n-1) })
	try(func() {
		var p *[3]int
		for i := range p {
			fmt.Print(i)
		}
		fmt.Println(len(p))
		_ = p[:]
	})
	try(func() { var p *guard; _ = &p.name })
	try(func() { var p *guard; _ = *p })
	try(func() { var p *guard; fmt.Println(&*p) })
	try(func() { var m map[[2]int]int; fmt.Println(m[[2]int{}], len(m)); m[[2]int{}] = 1 })
	try(func() {
		for range func(yield func() bool) { yield(); yield() } {
			break
		}
	})
	type padded struct{ a, _ int }
	fmt.Println(padded{1, 2} == padded{1, 3})
	fmt.Println(find())
	fmt.Println(unnamed())
	fmt.Println(local(1) == local(1), local(1) == local(int8(1)), local("a"))
	dot := Vec[float64].Dot
	fmt.Println(dot(Vec[float64]{1, 2}, Vec[float64]{3, 4}), describe(1), describe[any](nil), describe(func() int { return 2 }), describe(errors.New("e")), describe(Vec[int]{}))

	next, stop := iter.Pull(count(5))
	fmt.Println(next())
	stop()
	fmt.Println(next())

	var wg sync.WaitGroup
	results, quit := make(chan [2]float64), make(chan struct{})
	for i := range 50 {
		wg.Add(1)
		go func(r [2]float64) { defer wg.Done(); results <- r }([2]float64{float64(i), 1})
	}
	go func() { wg.Wait(); close(quit) }()
	var sum [2]float64
	var never chan string
loop:
	for {
		select {
		case r, ok := <-results:
			if ok {
				sum[0], sum[1] = sum[0]+r[0], sum[1]+r[1]
			}
		case never <- "x":
		case <-quit:
			break loop
		case <-time.After(time.Minute):
		}
	}
	fmt.Println(sum, len(results), cap(results))

	i := 0
again:
	if i++; i < 3 {
		goto again
	}
	b := append([]byte("é"), "xyz"...)
	fmt.Println(i, copy(b, "ab"), b, []rune("a\xffé"), string(rune(0x110000)), string([]rune{104, 105}), "a" < "b", "a"+string(b[:1]) == "aa")
	for at, r := range "a\xffé" {
		fmt.Print(at, r, ";")
	}
	nan := math.NaN()
	floats := map[float64]int{nan: 1}
	floats[nan]++
	fmt.Println(len(floats), min(nan, 1), max(0, math.Copysign(0, -1)), [1]float64{nan} == [1]float64{nan}, math.MaxInt64, float32(math.Pi), math.SmallestNonzeroFloat64, uint64(math.MaxUint64))
	clear(floats)
	fmt.Println(floats, new(big.Int).Exp(big.NewInt(3), big.NewInt(50), nil), big.NewRat(2, 4))

	words := strings.Fields("d bb a cc b aa c dd e f g h ii jj kk ll mm n o p")
	slices.SortFunc(words, func(a, b string) int { return len(a) - len(b) })
	fmt.Println(words, slices.CompactFunc(slices.Clone(words), func(a, b string) bool { return len(a) == len(b) }))
	s := []int{1, 2, 3, 4, 5}
	fmt.Println(slices.Insert(s[:3], 1, s[1:3]...), s, slices.DeleteFunc(s, func(v int) bool { return v == 2 }), s)
	fmt.Println(slices.Replace(s, 0, 2, 9), slices.Repeat([]int{1, 2}, 2), slices.Compare(s, s[:2]), slices.Index(s, 7), slices.MinFunc(words, strings.Compare), cap(slices.Grow(s, 10)) >= 15)
	fmt.Println(maps.Collect(slices.Backward(words[:2])), maps.Equal(floats, map[float64]int{}), slices.Collect(strings.Lines("a\nb")), sync.OnceValue(func() int { return 4 })())
}
