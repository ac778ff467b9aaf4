package klog

import (
	"encoding/binary"
	"math/bits"

	"apiserver_log_exporter/parser/internal/scan"
)

// HasHeader reports whether line begins with a klog header.
func HasHeader(line []byte) bool {
	var h Header
	return h.Parse(line)
}

// TraceMarker returns the length of the "Trace[42]:" that line begins with, or 0.
func TraceMarker(line []byte) int {
	const opening = len("Trace[")
	if !scan.HasPrefix(line, "Trace[") {
		return 0
	}
	i := opening
	if len(line) >= i+8 {
		i += bits.TrailingZeros64(nonDigits(binary.LittleEndian.Uint64(line[i:]))) / 8
	}
	for i < len(line) && scan.IsDigit(line[i]) {
		i++
	}
	const maxDigits = 19
	if i == opening || i > opening+maxDigits || !scan.HasPrefix(line[i:], "]:") {
		return 0
	}
	return i + len("]:")
}

// IsEtcdText reports whether line is in one of the text formats of etcd 3.4:
//
//	2031-06-12 09:41:07.031250 W | etcdserver: message
//	raft2031/06/12 09:41:07 INFO: message
func IsEtcdText(line []byte) bool {
	return scan.HasShape(line, "0000-00-00 00:00:00.000000 ") && scan.HasPrefix(line[min(len(line), 28):], " | ") ||
		scan.HasShape(line, "raft0000/00/00 00:00:00 ")
}

// IsCrashDump reports whether line begins the Go runtime's last words.
func IsCrashDump(line []byte) bool {
	return scan.HasPrefix(line, "panic: ") || scan.HasPrefix(line, "fatal error: ")
}

// IsBare reports whether line is plainly the log's own text, with no envelope
// left around it. JSON is not plainly so: it can be either.
func IsBare(line []byte) bool {
	return HasHeader(line) || TraceMarker(line) > 0 || IsEtcdText(line) || IsCrashDump(line) || IsAuditEvent(line)
}

// HeaderMarker is TraceMarker for the first line of a block, and 0 for any other.
func HeaderMarker(message []byte) int {
	if marker := TraceMarker(message); scan.HasPrefix(message[marker:], ` "`) {
		return marker
	}
	return 0
}

// IsTraceHeader reports whether a message is the first line of a trace block.
func IsTraceHeader(message []byte) bool { return HeaderMarker(message) > 0 }

// IsAuditEvent reports whether line begins as an apiserver begins an audit
// event, in JSON or in the legacy format after its time.
func IsAuditEvent(line []byte) bool {
	return scan.HasPrefix(line, `{"kind":"Event","apiVersion":"audit.k8s.io`) || scan.HasPrefix(line, `AUDIT: id="`)
}
