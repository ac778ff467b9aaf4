package record

import (
	"bytes"

	"apiserver_log_exporter/parser/internal/envelope"
	"apiserver_log_exporter/parser/internal/frame"
	"apiserver_log_exporter/parser/internal/scan"
)

// Origin is one of the writers whose lines a log holds.
//
// A record formally ends where the next begins, which can be hours later. So a
// record is matched at its first line, unless that line shows that more of
// substance follows; those kinds have a mark for their end.
type Origin struct {
	Name   string `json:"origin,omitempty"`
	Server string `json:"server,omitempty"`
	// Source is the value of the field that names a line's source, if there is one.
	Source string `json:"source,omitempty"`
	// Shared is true when several servers may write here, with nothing to tell them apart.
	Shared bool `json:"shared,omitempty"`
	// Other names the writer if it is known to be no apiserver and no etcd.
	Other string `json:"other,omitempty"`
	// IsAPIServer and IsEtcd are true once the writer's messages have shown it.
	// In k3s it is both.
	IsAPIServer bool `json:"is_apiserver,omitempty"`
	IsEtcd      bool `json:"is_etcd,omitempty"`
	// IsUnknownProgram is true when the envelope names a program that is no known
	// host of an apiserver.
	IsUnknownProgram bool       `json:"is_stranger,omitempty"`
	Open             openRecord `json:"open,omitzero"`
	// Unfinished is the marker of the last block that was closed before its END.
	Unfinished string `json:"unfinished,omitempty"`

	log       *Assembler
	minute    minuteCache
	replaying bool
}

// openKind is what an open record waits for. Its values are saved in state files.
type openKind uint8

const (
	notOpen openKind = iota
	// openTail has been matched, and is kept only for Options.WholeRecord.
	openTail
	// openTrace waits for END.
	openTrace
	// openValue waits for the > that closes key=<.
	openValue
	// openAddress waits for the } that closes gRPC's dump of an address.
	openAddress
)

type openRecord struct {
	Kind  openKind `json:"kind"`
	Head  openHead `json:"head"`
	Level Level    `json:"level,omitempty"`
	Path  string   `json:"path,omitempty"`
	Line  int64    `json:"line,omitempty"`
	File  []byte   `json:"file,omitempty"`
	Text  []byte   `json:"text,omitempty"`
	// TooLarge is true once Text has been given up.
	TooLarge bool `json:"too_large,omitempty"`
	openBlock
}

type openHead struct {
	UnixNano int64 `json:"time"`
	Head
}

// IsZero keeps the buffers of a closed record out of the state file.
func (r *openRecord) IsZero() bool { return r.Kind == notOpen }

// InsideRecord reports whether the next line is expected to continue a record,
// whatever it looks like.
func (o *Origin) InsideRecord() bool { return o.Open.Kind > openTail }

// Take reads a line, unless it neither begins a record nor is expected.
func (o *Origin) Take(l *envelope.Line) bool {
	if l.Text = scan.TrimEnd(l.Text); len(l.Text) == 0 {
		return o.InsideRecord()
	}
	switch {
	case !o.InsideRecord():
	case o.Open.Kind == openTrace && (!o.Open.Old || bytes.HasPrefix(l.Text, o.Open.marker())):
		o.blockLine(l, false)
		return true
	case o.Open.Kind == openTrace:
		o.finish() // The old grammar leaves out a short END.
	case o.log.Sections.InUse && isHeading(l.Text):
		return false
	default:
		if l.Text[0] == '\t' || !o.begin(l) {
			o.enclosedLine(l.Text)
		}
		return true
	}
	return o.begin(l)
}

// takeContinuation reads a line that its envelope shows to begin no record.
func (o *Origin) takeContinuation(l *envelope.Line) {
	switch l.Text = scan.TrimEnd(l.Text); {
	case len(l.Text) == 0:
	case o.Open.Kind == openTrace:
		o.blockLine(l, true)
	case o.InsideRecord():
		o.enclosedLine(l.Text)
	case o.Open.Kind == openTail:
		o.extend(l.Text)
	}
}

// takeStray reads a line that take refused: a heading, noise, or the rest of a
// message that has a line break in it.
func (o *Origin) takeStray(l *envelope.Line) bool {
	switch {
	case len(l.Text) == 0:
	case isHeading(l.Text) && (o.log.Sections.InUse || !o.log.Confirmed):
		o.finish()
		o.enterSection(l.Text)
	case l.Text[0] == '{' && o.takeAudit(l):
		return true
	case l.Text[0] == '{' && o.OtherProgram() == "" && o.log.Sink.Unread(l.Text):
	case string(l.Program) == "systemd":
		o.takeHostText(l)
	case bytes.HasPrefix(l.Text, []byte("Error: ")) && o.log.Sink.IsStarting(o):
		o.beginStamped(l, LevelFatal, KlogText)
		return true
	case string(l.Program) == "etcd": // Under systemd, 3.4 leaves its header to the journal.
		o.beginStamped(l, LevelInfo, EtcdText)
		return true
	case o.Open.Kind == openTail:
		o.extend(l.Text)
	default:
		o.log.Clock.readBanner(l.Text)
		o.log.Sink.Noise(l.Text)
	}
	return false
}

// enclosedLine reads a line of an open value or address.
func (o *Origin) enclosedLine(text []byte) {
	o.extend(text)
	closing := bytes.TrimLeft(text, " ")
	if o.Open.Kind == openValue && bytes.HasPrefix(closing, []byte(">")) && !bytes.HasSuffix(closing, []byte("=<")) ||
		o.Open.Kind == openAddress && bytes.HasPrefix(closing, []byte("}.")) {
		o.finish()
	}
}

func (o *Origin) extend(text []byte) {
	open := &o.Open
	if len(open.Text)+len(text) >= frame.MaxLine {
		open.TooLarge = true
	}
	if !open.TooLarge {
		open.Text = append(append(open.Text, '\n'), text...)
	}
}

// finish ends the open record as it stands, and any that it was holding back.
func (o *Origin) finish() {
	for o.Open.Kind != notOpen {
		o.finishOne()
	}
}

func (o *Origin) finishOne() {
	open := &o.Open
	kind, held := open.Kind, open.Held
	open.Kind, open.Held, open.HeldBytes = notOpen, nil, 0
	if kind == openTrace && !open.Ended {
		o.Unfinished = string(open.marker())
	}
	if open.TooLarge {
		o.log.Sink.Dropped(TooLarge)
	} else {
		r := o.newRecord()
		r.UnixNano, r.Head, r.Level, r.Line, r.File = open.Head.UnixNano, open.Head.Head, open.Level, open.Line, open.File
		r.setText(open.Text)
		r.Path = open.Path // It may have begun in the file before.
		if kind != openTail {
			o.log.Sink.Record(r)
		}
		o.log.Sink.WholeRecord(r)
	}
	open.Text = scan.Recycle(open.Text)
	o.replay(held)
}
