package trace

import (
	"bytes"
	"time"

	"apiserver_log_exporter/parser/internal/event"
	"apiserver_log_exporter/parser/internal/klog"
	"apiserver_log_exporter/parser/internal/scan"
)

// From 1.19 a block reads as below; nested spans appear from 1.26. A step's
// clock is when it ended, and a span's is when it began.
//
//	Trace[42]: "Patch" FIELDS (12-Jun-2031 09:41:07.000) (total time: 1131ms):
//	Trace[42]: ["GuaranteedUpdate etcd3" FIELDS 1131ms (09:41:07.000)
//	Trace[42]:  ---"Txn call completed" 200ms (09:41:07.831)]
//	Trace[42]: [1.1311s] [1.1311s] END
//
// Before that, a step gives its end and its length, and a short END is left out:
//
//	Trace[42]: "Get" FIELDS (started: 2031-06-12 09:41:07.0004 +0000 UTC m=+86.5) (total time: 701.5ms):
//	Trace[42]: [701.2ms] [701.1ms] About to write a response

const (
	// A block with more items or levels is counted, but its time is unknown.
	maxItems = 4096
	maxDepth = 32

	day = 24 * time.Hour
)

// block is a parsed trace. Its buffers are reused.
type block struct {
	// wall is the start as its writer's clock read, taken as UTC.
	wall  int64
	total time.Duration
	// nodes[0] is the root span, and the rest are the items in printed order.
	nodes []node
	// verbose is true when every step was printed, as -v=4 does.
	verbose  bool
	hasSpans bool
	tooLarge bool
	dates    klog.Dates
}

// node is a step or a span. For a span, Duration is 0 until it is inferred.
type node struct {
	event.TraceItem
	fields []byte
	kind   spanKind
	parent int
	// lastStep is the index of a span's last step, or 0.
	lastStep int
}

func (n *node) end() time.Duration { return n.Offset + n.Duration }

// parse reads the text of a whole block, and reports whether it has a header.
func (b *block) parse(text, marker []byte) bool {
	line, text := cutLine(text, marker)
	if !b.parseHeader(line) {
		return false
	}
	for open := 0; len(text) > 0; {
		if line, text = cutLine(text, marker); len(line) > 1 && line[0] == '[' && scan.IsDigit(line[1]) {
			b.parseOldStep(line)
		} else if !b.tooLarge {
			open = b.parseItem(line, open)
		}
		b.tooLarge = b.tooLarge || len(b.nodes) > maxItems || b.nodes[open].Depth >= maxDepth
	}
	if b.tooLarge {
		b.nodes = b.nodes[:1]
		b.nodes[0].lastStep = 0
	}
	b.nodes[0].Duration = b.total
	return true
}

// cutLine returns the first line without its marker. It goes on until the next marker.
func cutLine(text, marker []byte) (line, rest []byte) {
	for rest = text; ; {
		var more bool
		if _, rest, more = scan.CutByte(rest, '\n'); !more || bytes.HasPrefix(rest, marker) {
			return scan.TrimEnd(bytes.TrimLeft(text[len(marker):len(text)-len(rest)], " ")), rest
		}
	}
}

func (b *block) parseHeader(line []byte) bool {
	name, rest, ok := scan.CutQuoted(line)
	if !ok {
		return false
	}
	rest, figure, labelled := klog.CutTotal(rest)
	total, ok := scan.Duration(figure)
	if !ok || !labelled {
		return false
	}
	fields, wall, ok := b.dates.CutStart(rest)
	if !ok {
		return false
	}
	b.wall, b.total, b.verbose, b.hasSpans, b.tooLarge = wall, total, false, false, false
	b.nodes = append(b.nodes[:0], node{})
	root := &b.nodes[0]
	root.Name, root.Span, root.Depth, root.fields = name, true, -1, fields[min(len(fields), 1):]
	return true
}

// parseItem reads a line inside the span at index open, and returns the span
// that is open after it. Brackets are trusted, since copies lose indentation.
func (b *block) parseItem(line []byte, open int) int {
	line, tail, ok := klog.CutItemTail(line)
	if !ok {
		return open
	}
	rest, isStep := scan.CutPrefix(line, "---")
	if !isStep {
		rest, _ = scan.CutPrefix(line, "[")
	}
	name, fields, ok := scan.CutQuoted(rest)
	if !ok {
		return open
	}

	// Clocks have no date, and a block can span midnight.
	offset := tail.Clock - (time.Duration(b.wall) % day).Truncate(time.Millisecond)
	if offset < -time.Second {
		offset += day
	}
	b.nodes = append(b.nodes, node{})
	n := &b.nodes[len(b.nodes)-1]
	n.Name, n.Depth, n.parent, n.fields = name, b.nodes[open].Depth+1, open, fields[min(len(fields), 1):]
	if isStep {
		n.Offset, n.Duration = offset-tail.Duration, tail.Duration
		b.nodes[open].lastStep = len(b.nodes) - 1
		b.verbose = b.verbose || tail.Duration <= 0
	} else {
		// The printed figure runs on to the end of the block, so it is not kept.
		n.Span, n.Offset = true, offset
		open, b.hasSpans = len(b.nodes)-1, true
	}
	for range tail.Closes {
		open = b.nodes[open].parent
	}
	return open
}

// parseOldStep reads "[701.2ms] [701.1ms] MESSAGE FIELDS", of which END is one.
func (b *block) parseOldStep(line []byte) {
	first, rest, _ := scan.CutByte(line[1:], ']')
	end, ok := scan.Duration(first)
	if !ok {
		return
	}
	if scan.HasSuffix(rest, "] END") {
		b.total = end
		return
	}
	rest, _ = scan.CutPrefix(rest, " [")
	second, message, _ := bytes.Cut(rest, []byte("] "))
	duration, ok := scan.Duration(second)
	if !ok || b.tooLarge {
		return
	}
	if colon := bytes.IndexAny(message, ":("); colon >= 0 {
		message = message[:max(0, bytes.LastIndexByte(message[:colon], ' '))]
	}
	b.nodes = append(b.nodes, node{TraceItem: event.TraceItem{Name: message, Offset: end - duration, Duration: duration}})
	b.nodes[0].lastStep = len(b.nodes) - 1
}
