package record

import (
	"bytes"
	"time"

	"apiserver_log_exporter/parser/internal/envelope"
	"apiserver_log_exporter/parser/internal/frame"
	"apiserver_log_exporter/parser/internal/klog"
	"apiserver_log_exporter/parser/internal/scan"
)

// A block is one write, so nothing comes between its lines. Yet a line inside
// one can lack the block's marker: a URL or an error may hold line breaks, and
// after one a client can write whatever it likes, a klog header included. What
// it cannot write is the marker, whose id is drawn when the request is over.
//
// So such lines are held back. If the marker returns, they were part of the
// block. If it does not, the block was cut short and they are read after all.
// They are held up to frame.MaxLine, which is several times what a server takes
// from a client: 1 MiB of URL and headers, and 3 MiB of body.

// maxHold is how long a busy log is held back for a block that was cut short.
const maxHold = time.Second

type openBlock struct {
	// Marker is the length of the "Trace[42]:" that Text begins with.
	Marker int `json:"marker,omitempty"`
	// Lines counts the marked lines after the header.
	Lines int `json:"lines,omitempty"`
	// Old is true once a line in the grammar of 1.18 and before has been read.
	Old   bool `json:"old,omitempty"`
	Ended bool `json:"-"`

	Held      []heldLine `json:"held,omitempty"`
	HeldBytes int        `json:"held_bytes,omitempty"`
	HeldSince time.Time  `json:"held_since,omitzero"`
}

type heldLine struct {
	Text         []byte `json:"text"`
	Stamp        []byte `json:"stamp,omitempty"`
	File         []byte `json:"file,omitempty"`
	Severity     byte   `json:"severity,omitempty"`
	Continuation bool   `json:"continuation,omitempty"`
	Newlines     int64  `json:"newlines,omitempty"`
}

const (
	// shortLine is below any line that has a time of its own.
	shortLine = 32
	// fullEntry ends a heldLine, as growing a large one leaves several times its size in garbage.
	fullEntry = 64 << 10
)

func (r *openRecord) marker() []byte { return r.Text[:r.Marker] }

func (o *Origin) beginBlock() {
	open := &o.Open
	open.Marker, open.Lines, open.Old, open.Ended = klog.TraceMarker(open.Text), 0, false, false
	if open.Text[len(open.Text)-1] == ':' {
		return
	}
	// Some shippers put a whole block on one line.
	marker, found := open.marker(), false
	for rest := open.Text[open.Marker:]; ; found = true {
		i := bytes.Index(rest, marker)
		if i < 0 {
			break
		}
		if scan.HasSuffix(rest[:i], `\n`) {
			rest[i-2] = ' '
		}
		if i > 0 && (rest[i-1] == ' ' || rest[i-1] == 'n') {
			rest[i-1] = '\n'
		}
		rest = rest[i+len(marker):]
	}
	if open.Ended = found && scan.HasSuffix(open.Text, "] END"); open.Ended {
		o.finish()
	}
}

func (o *Origin) blockLine(l *envelope.Line, continuation bool) {
	open := &o.Open
	item, marked := bytes.CutPrefix(l.Text, open.marker())
	if !marked || scan.HasPrefix(item, ` "`) {
		o.unmarkedLine(l, continuation)
		return
	}
	if len(open.Held) > 0 {
		o.resolveHeld()
	}
	o.extend(l.Text)
	open.Lines++
	if len(item) > 2 && item[1] == '[' && scan.IsDigit(item[2]) {
		open.Old = true
		if open.Ended = scan.HasSuffix(item, "] END"); open.Ended {
			o.finish()
		}
	}
}

func (o *Origin) unmarkedLine(l *envelope.Line, continuation bool) {
	open := &o.Open
	if o.replaying || open.Old {
		if !continuation && o.log.Sections.InUse && isHeading(l.Text) {
			o.takeStray(l)
		} else if continuation || !o.begin(l) {
			o.extend(l.Text)
		}
		return
	}

	// A new block with the same id must not be taken for the rest of this one.
	message := l.Text
	if header := (klog.Header{}); header.Parse(message) {
		message = message[header.Message:]
	}
	restarts := bytes.HasPrefix(message, open.marker())

	if len(open.Held) == 0 {
		open.HeldSince = o.log.Clock.Modified
	}
	// Lines that need no envelope of their own share an entry, so that a million
	// of them cost no more than their bytes.
	if n := len(open.Held); n > 0 && (len(l.Stamp) == 0 || len(l.Text) < shortLine) && open.Held[n-1].Continuation == continuation && len(open.Held[n-1].Text) < fullEntry {
		open.Held[n-1].Text = append(append(open.Held[n-1].Text, '\n'), l.Text...)
	} else {
		open.Held = append(open.Held, heldLine{
			Text: bytes.Clone(l.Text), Stamp: bytes.Clone(l.Stamp), File: bytes.Clone(l.File),
			Severity: l.Severity, Continuation: continuation, Newlines: o.log.Line - 1,
		})
	}
	if open.HeldBytes += len(l.Text) + 1; open.HeldBytes > frame.MaxLine || restarts {
		o.finishOne()
	}
}

// resolveHeld is called when the marker has returned.
func (o *Origin) resolveHeld() {
	open := &o.Open
	held := open.Held
	open.Held, open.HeldBytes = nil, 0

	// If the lines are a part of the one before them, they end as it must.
	last := held[len(held)-1].Text
	_, _, endsHeader := klog.CutTotal(last)
	if _, _, endsItem := klog.CutItemTail(last); open.Lines == 0 && endsHeader || open.Lines > 0 && endsItem {
		for _, line := range held {
			o.extend(line.Text)
		}
		return
	}
	// Two writers share the stream, and no envelope tells them apart.
	block := o.Open
	o.Open = openRecord{}
	o.replay(held)
	o.finish()
	o.Open = block
}

// releaseHeld gives up on a block that is holding back other records.
func (o *Origin) releaseHeld() {
	for _, held := range o.Open.Held {
		for line := range bytes.Lines(held.Text) {
			if !held.Continuation && (klog.IsBare(line) || line[0] == '{' || held.Severity != 0) {
				o.finishOne()
				return
			}
		}
	}
}

func (o *Origin) releaseIfHeldLong() {
	if len(o.Open.Held) > 0 && o.log.Clock.Modified.Sub(o.Open.HeldSince) > maxHold {
		o.releaseHeld()
	}
}

// replay reads lines that were held back. None is held again, which keeps a run
// of blocks that never end linear.
func (o *Origin) replay(held []heldLine) {
	if len(held) == 0 {
		return
	}
	defer func(line int64) { o.log.Line, o.replaying = line, false }(o.log.Line)
	o.replaying = true
	var l envelope.Line
	for _, line := range held {
		l.Stamp, l.File, l.Severity, o.log.Line = line.Stamp, line.File, line.Severity, line.Newlines
		for l.Text = range bytes.SplitSeq(line.Text, []byte("\n")) {
			switch o.log.Line++; {
			case line.Continuation:
				o.takeContinuation(&l)
			case !o.Take(&l):
				o.takeStray(&l)
			}
		}
	}
}

// strayBlockLine reads a line of a block whose header was not seen, as when a
// file begins inside one.
func (o *Origin) strayBlockLine(text []byte) {
	if scan.HasSuffix(text, "] END") && o.Other == "" && string(text[:klog.TraceMarker(text)]) != o.Unfinished {
		o.log.Sink.Dropped(HeadlessTrace)
	}
}
