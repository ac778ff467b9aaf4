package klog

import (
	"bytes"
	"encoding/binary"
	"time"

	"apiserver_log_exporter/parser/internal/scan"
)

// The fields of a trace are not escaped, so its lines are read from their
// right-hand ends.

// CutTotal cuts " (total time: 1131ms):" off a header. Before 1.19 the figure
// has a fraction, and any unit.
func CutTotal(line []byte) (before, figure []byte, ok bool) {
	line, closed := scan.CutSuffix(line, "):")
	start := bytes.LastIndexByte(line, ' ') + 1
	before, labelled := scan.CutSuffix(line[:start], " (total time: ")
	return before, line[start:], closed && labelled
}

// Dates saves parsing the date of every block.
type Dates struct {
	date     [len("12-Jun-2031")]byte
	midnight int64
}

// CutStart cuts " (12-Jun-2031 09:41:07.000)" or " (started: …)" off a header.
// Wall is that reading of the writer's clock, taken as UTC, in nanoseconds.
func (c *Dates) CutStart(line []byte) (before []byte, wall int64, ok bool) {
	const size = len(" (12-Jun-2031 09:41:07.000)")
	if n := len(line) - size; n >= 0 && line[n+1] == '(' && line[n+4] == '-' {
		date := line[n+2:][:len(c.date)]
		if string(date) != string(c.date[:]) {
			midnight, err := time.Parse("02-Jan-2006", string(date))
			if err != nil {
				return nil, 0, false
			}
			copy(c.date[:], date)
			c.midnight = midnight.UnixNano()
		}
		clock, ok := timeOfDay(line[len(line)-clockSize-1:])
		return line[:n], c.midnight + int64(clock), ok
	}

	before, started, _ := scan.CutLast(line, " (started: ")
	if len(started) < len(time.DateTime) {
		return nil, 0, false
	}
	stamp := started[:len(time.DateTime)+len(scan.Until(started[len(time.DateTime):], ' '))]
	start, err := time.Parse(time.DateTime, string(stamp))
	return before, start.UnixNano(), err == nil
}

// ItemTail is the end of a step's or a span's line: " 200ms (09:41:07.831)]]".
type ItemTail struct {
	Duration, Clock time.Duration
	// Closes counts the spans that end with the line.
	Closes int
}

// CutItemTail cuts an ItemTail off a line.
func CutItemTail(line []byte) (before []byte, tail ItemTail, ok bool) {
	end := len(bytes.TrimRight(line, "]"))
	tail.Closes = len(line) - end
	if end -= len("ms ()") + clockSize; end < 1 || !scan.HasPrefix(line[end:], "ms (") {
		return nil, tail, false
	}
	start := bytes.LastIndexByte(line[:end], ' ') + 1
	digits, negative := scan.CutPrefix(line[start:end], "-")
	millis, rest, isNumber := scan.CutNumber(digits)
	if tail.Duration = time.Duration(millis) * time.Millisecond; negative {
		tail.Duration = -tail.Duration
	}
	tail.Clock, ok = timeOfDay(line[end+len("ms ("):])
	return line[:max(start-1, 0)], tail, ok && isNumber && len(rest) == 0
}

const clockSize = len("09:41:07.000")

func timeOfDay(text []byte) (time.Duration, bool) {
	le, text := binary.LittleEndian, text[:clockSize]
	digits := uint64(le.Uint16(text)) | uint64(le.Uint16(text[3:]))<<16 | uint64(le.Uint16(text[6:]))<<32 | uint64(le.Uint16(text[9:]))<<48
	hours, minutes, seconds, hundredths := fourNumbers(digits)
	millis := hours*3600e3 + minutes*60e3 + seconds*1e3 + hundredths*10 + int(text[11]-'0')
	return time.Duration(millis) * time.Millisecond, nonDigits(digits) == 0 && scan.IsDigit(text[11]) && text[2] == ':' && text[5] == ':' && text[8] == '.'
}
