// Package remote lends a device over a WebSocket: the backend behind "ws://"
// device names, and the server that "eigenpad serve" runs. Start reading at this
// file, which describes the messages, then at Client and Server.
package remote

import (
	"cmp"
	"errors"
	"math"
	"reflect"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// The WebSocket subprotocol names the format. Each message is binary. The client's
// first is its token, which a URL would leave in logs; the server answers with a reply,
// and a greeting as its data. The greeting lists the names that the server knows, and
// the client's next message lists those that it will use (see dialect.go). Then come
// requests, which the server performs in order, answering those that wait. An empty
// message from the server only says that it is alive.
//
// A new operation, function or attribute needs no new version. One whose contract
// changes must take a new name.
const (
	protocol = "eigenpad.v2"
	// firstProtocol exchanges no names, and has firstNames instead.
	firstProtocol = "eigenpad.v1"
)

// protocols are in order of preference.
var protocols = []string{protocol, firstProtocol}

const (
	// chunk is the most data in one message.
	chunk = 1 << 20
	// maxMessage leaves room for a header.
	maxMessage  = chunk + 1<<12
	maxOperands = 64
	maxFormula  = 64 * backend.MaxFormulaSteps // bytes
)

type kind uint8

const (
	allocate kind = iota
	free
	read
	write
	run
	synchronise
	numKinds
)

// request is one message from a client, which numbers its own buffers.
type request struct {
	dialect      *dialect // if nil, this release's own
	kind         kind
	buffer       uint64
	offset, size int
	call         backend.Call
	operands     []uint64 // the buffer of each view in call; 0 for a constant
	data         []byte
}

// waits reports whether the request has a reply: it returns data, or its data
// can make it fail.
func (r *request) waits() bool {
	if r.kind != run {
		return r.kind == read || r.kind == synchronise
	}
	return r.call.Op.Info().Failure != nil
}

type reply struct {
	cause       int // in causes, counted from 1; 0 if all went well
	ofData      bool
	batch, info int
	data        []byte // or the text of the error
}

type greeting struct {
	memory      int // for each client
	peakFlops   [backend.NumDTypes]float64
	known       *names // nil in the first protocol, which does not send them
	description []byte
}

var (
	errHost      = errors.New("the host failed")
	errMalformed = errors.New("malformed message")
	// A client knows this refusal by its words, which every release sends.
	errWrongToken     = errors.New("the token is wrong")
	errTooManyGuesses = errors.New("too many wrong tokens have come from this address; try again in a few seconds")
)

var causes = []error{
	errHost, backend.ErrMemory, backend.ErrFreed, backend.ErrInvalid, backend.ErrUnsupported,
	backend.ErrSingular, backend.ErrNotPositive, backend.ErrNoConvergence, backend.ErrNonFinite, backend.ErrAsymmetric,
}

func replyTo(err error, data []byte) *reply {
	if err == nil {
		return &reply{data: data}
	}
	text := err.Error()
	r := &reply{cause: 1, data: []byte(text[:min(len(text), 2000)])}
	for i, cause := range causes {
		if errors.Is(err, cause) {
			r.cause = i + 1
		}
	}
	if e, ok := errors.AsType[*backend.Error](err); ok {
		r.ofData, r.batch, r.info = true, e.Batch, e.Info
	}
	return r
}

// hostError is an error in the host's words.
type hostError struct {
	text  string
	cause error
}

func (e hostError) Error() string { return e.text }
func (e hostError) Unwrap() error { return e.cause }

func (r *reply) err() error {
	switch {
	case r.cause == 0:
		return nil
	case r.ofData:
		return &backend.Error{Kind: causes[r.cause-1], Batch: r.batch, Info: r.info}
	}
	return hostError{string(r.data), causes[r.cause-1]}
}

func (r *request) fields(c *coder) {
	within(c, &r.kind, numKinds-1)
	if r.kind == run {
		r.callFields(c)
		return
	}
	number(c, &r.buffer)
	within(c, &r.offset, math.MaxInt)
	within(c, &r.size, math.MaxInt)
	if r.kind == write {
		c.rest(&r.data)
	}
}

func (r *request) callFields(c *coder) {
	call, spoken := &r.call, cmp.Or(r.dialect, ownDialect())
	oneOf(c, &call.Op, spoken.ops)
	for _, side := range []*[]backend.View{&call.In, &call.Out} {
		for i := range list(c, side, maxOperands) {
			viewFields(c, &(*side)[i])
		}
	}
	for i := range list(c, &r.operands, 2*maxOperands) {
		number(c, &r.operands[i])
	}
	c.bad = c.bad || len(r.operands) != len(call.In)+len(call.Out)

	attr := reflect.ValueOf(&call.Attr).Elem()
	for _, field := range spoken.attributes {
		attributeFields(c, spoken, attr.Field(field).Addr().Interface())
	}
}

func attributeFields(c *coder, spoken *dialect, attribute any) {
	switch p := attribute.(type) {
	case *backend.Fn:
		oneOf(c, p, spoken.fns)
	case *backend.Part:
		number(c, p)
	case *backend.Precision:
		within(c, p, backend.HalfPrecision)
	case *backend.Formula:
		c.text((*string)(p), maxFormula)
	case *int:
		number(c, p)
	case *uint64:
		number(c, p)
	case *float64:
		c.float(p)
	case *complex128:
		c.complex(p)
	default:
		c.flag(p.(*bool))
	}
}

func viewFields(c *coder, v *backend.View) {
	within(c, &v.DType, backend.NumDTypes-1)
	number(c, &v.Offset)
	number(c, &v.Const[0])
	number(c, &v.Const[1])
	for _, axes := range []*[]int{&v.Shape, &v.Strides} {
		for i := range list(c, axes, backend.MaxRank) {
			number(c, &(*axes)[i])
		}
	}
}

func (r *reply) fields(c *coder) {
	within(c, &r.cause, len(causes))
	c.flag(&r.ofData)
	within(c, &r.batch, math.MaxInt)
	number(c, &r.info)
	c.rest(&r.data)
}

func (g *greeting) fields(c *coder) {
	within(c, &g.memory, math.MaxInt)
	for i := range g.peakFlops {
		c.float(&g.peakFlops[i])
	}
	if g.known != nil {
		g.known.fields(c)
	}
	c.rest(&g.description)
}

// charge is what a buffer counts against a client's memory. The surcharge bounds
// the number of buffers.
func charge(size int) int { return min(size, math.MaxInt/4) + 256 }
