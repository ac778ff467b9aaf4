package trace

import (
	"cmp"
	"slices"
	"time"

	"apiserver_log_exporter/parser/internal/api"
	"apiserver_log_exporter/parser/internal/event"
)

const (
	// spanThreshold is the least that a printed span has lasted.
	spanThreshold = 500 * time.Millisecond
	// serializeThreshold is that of the span for writing a response.
	serializeThreshold = 5 * time.Second
	// rounding is what truncated clocks and durations can be off by.
	rounding = 2 * time.Millisecond
)

// shares is time by cause.
type shares = [event.CauseUnknown + 1]time.Duration

// interval is a stretch of a trace, as offsets from its start.
type interval struct{ start, end time.Duration }

// attribution gives each instant of a block one cause. Printed steps overlap
// and spans print no duration, so figures cannot just be added up.
type attribution struct {
	shares shares
	// etcdWaits are the stretches that went to etcd, in order.
	etcdWaits []interval

	boundaries []boundary
	edges      []edge
}

// boundary is a moment at which a span with no known end may have ended.
type boundary struct {
	at   time.Duration
	node int
}

// edge is where a claim on the block's time begins (+1) or ends (-1).
type edge struct {
	at    time.Duration
	cause event.Cause
	step  int8
}

// attribute sets the cause of every node, the duration of every span, and the shares.
func (a *attribution) attribute(b *block, minor api.Minor) {
	nodes := b.nodes
	for i := range nodes {
		if n := &nodes[i]; n.Span {
			n.kind = kindOf(n.Name)
		} else {
			n.Cause = stepCause(&nodes[n.parent], n.Name, minor)
		}
	}

	a.boundaries, a.edges = a.boundaries[:0], a.edges[:0]
	for i := range nodes {
		n := &nodes[i]
		if n.Span {
			a.measureSpan(b, i, minor)
		}
		if start, end := max(n.Offset, 0), min(n.end(), b.total); n.Cause != event.CauseUnknown && start < end {
			a.edges = append(a.edges, edge{start, n.Cause, 1}, edge{end, n.Cause, -1})
		}
	}
	a.sweep(b.total)
}

func (a *attribution) measureSpan(b *block, i int, minor api.Minor) {
	span := &b.nodes[i]
	var last *node
	if span.lastStep > 0 {
		last = &b.nodes[span.lastStep]
	}
	var openEnded bool
	span.Cause, openEnded = spanCause(span, last, minor)
	switch {
	case i == 0:
		// Only the root's duration is true.
	case !openEnded:
		span.Duration = last.end() - span.Offset
	default:
		end := a.estimateEnd(b, i, last)
		// From 1.36 a LIST has no step for writing its response, and a span only
		// for 5 s of it. So the last seconds may have gone on either.
		if minor >= 36 && b.nodes[0].kind == listHandler && end == b.total {
			end = max(span.Offset+spanThreshold, b.total-serializeThreshold)
		}
		span.Duration = end - span.Offset
	}
	span.Duration = max(0, min(span.Duration, b.total-span.Offset))
}

// estimateEnd returns the first boundary at which span i can have ended.
func (a *attribution) estimateEnd(b *block, i int, last *node) time.Duration {
	span := &b.nodes[i]
	earliest, following := span.Offset+spanThreshold-rounding, i+1
	if last != nil {
		earliest, following = last.end(), span.lastStep+1
	} else if b.verbose {
		earliest = span.Offset
	}
	// Validating webhooks run side by side, so one's progress ends no other.
	ignored := func(n int) bool {
		other := &b.nodes[n]
		return span.kind == validatingWebhook && (b.nodes[other.parent].kind == validatingWebhook || b.verbose && other.kind == validatingWebhook)
	}

	if last != nil || b.verbose {
		// The span may have taken no time at all. What is printed next shows that,
		// unless it is inside the span.
		if following < len(b.nodes) && b.nodes[following].Depth <= span.Depth && !ignored(following) {
			if next := b.nodes[following].Offset; (next - earliest).Abs() <= rounding {
				return next
			}
		}
		earliest += rounding + 1
	}

	if len(a.boundaries) == 0 {
		a.sortBoundaries(b)
	}
	first, _ := slices.BinarySearchFunc(a.boundaries, earliest, func(x boundary, at time.Duration) int { return cmp.Compare(x.at, at) })
	for _, x := range a.boundaries[first:] {
		if !ignored(x.node) {
			return x.at
		}
	}
	return b.total
}

func (a *attribution) sortBoundaries(b *block) {
	for i := range b.nodes {
		n := &b.nodes[i]
		if n.Span || n.Duration >= 0 {
			a.boundaries = append(a.boundaries, boundary{n.Offset, i})
		}
		if !n.Span {
			a.boundaries = append(a.boundaries, boundary{n.end(), i})
		}
	}
	slices.SortFunc(a.boundaries, func(x, y boundary) int { return cmp.Compare(x.at, y.at) })
}

// sweep walks along the edges, and gives each stretch to its strongest claim.
func (a *attribution) sweep(total time.Duration) {
	slices.SortFunc(a.edges, func(x, y edge) int { return cmp.Compare(x.at, y.at) })
	a.shares, a.etcdWaits = shares{}, a.etcdWaits[:0]
	var claims [event.CauseUnknown + 1]int16
	claims[event.CauseUnknown] = 1
	owner, since := event.CauseUnknown, time.Duration(0)
	for _, e := range a.edges {
		if e.at > since {
			a.shares[owner] += e.at - since
			if owner == event.CauseEtcd {
				a.addEtcdWait(since, e.at)
			}
			since = e.at
		}
		claims[e.cause] += int16(e.step)
		owner = min(owner, e.cause)
		for claims[owner] == 0 {
			owner++
		}
	}
	a.shares[event.CauseUnknown] += total - since
}

func (a *attribution) addEtcdWait(start, end time.Duration) {
	if n := len(a.etcdWaits); n > 0 && a.etcdWaits[n-1].end == start {
		a.etcdWaits[n-1].end = end
	} else {
		a.etcdWaits = append(a.etcdWaits, interval{start, end})
	}
}

// largest returns the cause with the largest share. Unknown wins a tie.
func largest(s *shares) event.Cause {
	most := slices.Max(s[:])
	if s[event.CauseUnknown] == most {
		return event.CauseUnknown
	}
	return event.Cause(slices.Index(s[:], most))
}
