// Package klog reads the syntax of klog's text format, and recognises the
// other ways in which a line can begin a record. It remembers nothing.
package klog

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"apiserver_log_exporter/parser/internal/scan"
)

// Header is the start of a record:
//
//	W0612 09:41:07.031250       1 dispatcher.go:210] message
type Header struct {
	Severity byte
	// Minute is the same for all headers of one minute, and never 0.
	Minute uint64
	// Micros counts from the start of that minute.
	Micros int
	PID    int
	// FileStart, FileEnd and Message are offsets in the line. Unlike slices they
	// cost the garbage collector nothing.
	FileStart, FileEnd, Message int
}

const (
	stampEnd      = len("W0612 09:41:07.031250 ")
	shortestLine  = stampEnd + len("1 f.go:1]")
	maxHeaderSize = 256

	// eachByte times a byte gives a word of eight of them.
	eachByte = 0x0101010101010101
)

var isSeverity = [256]bool{'I': true, 'W': true, 'E': true, 'F': true}

// Parse fills h, and reports whether line has a header. It runs on every line,
// so it handles the digits eight at a time.
func (h *Header) Parse(line []byte) bool {
	if len(line) < shortestLine || line[5] != ' ' || line[8] != ':' || line[11] != ':' || line[14] != '.' || line[21] != ' ' {
		return false
	}
	le, start := binary.LittleEndian, (*[shortestLine]byte)(line)
	minute := uint64(le.Uint32(start[1:])) | uint64(le.Uint16(start[6:]))<<32 | uint64(le.Uint16(start[9:]))<<48
	micros := uint64(le.Uint16(start[12:])) | le.Uint64(start[15:])<<16
	if !isSeverity[line[0]] || nonDigits(minute)|nonDigits(micros) != 0 {
		return false
	}
	h.Severity, h.Minute, h.Micros = line[0], minute, eightDigits(micros)

	// The process id is padded to seven places, unless a copy squeezed that.
	file, pid := stampEnd+bits.TrailingZeros64(le.Uint64(start[stampEnd:])^' '*eachByte)/8, 0
	for ; file < len(line) && scan.IsDigit(line[file]); file++ {
		pid = pid*10 + int(line[file]-'0')
	}
	if file++; file >= len(line) || line[file-1] != ' ' {
		return false
	}
	end := file + bytes.IndexByte(line[file:min(len(line), file+maxHeaderSize)], ']')
	// The last byte before the bracket that is no digit is the colon.
	colon := end - 1 - bits.LeadingZeros64(nonDigits(le.Uint64(line[end-8:])))/8
	if colon < file || line[colon] != ':' {
		return false
	}
	h.PID, h.FileStart, h.FileEnd, h.Message = pid, file, colon, min(len(line), end+len("] "))
	return true
}

// Date returns the numbers that Minute holds.
func (h *Header) Date() (month, day, hour, minute int) { return fourNumbers(h.Minute) }

// nonDigits returns a word that is 0 in just those bytes where word has a digit.
func nonDigits(word uint64) uint64 {
	word ^= '0' * eachByte
	return (word | (word&(0x0f*eachByte) + 6*eachByte)) & (0xf0 * eachByte)
}

// pairsOf joins the digits in a word two by two, first byte first, into 16 bits each.
func pairsOf(word uint64) uint64 {
	word &= 0x0f * eachByte
	return (word*10 + word>>8) & 0x00ff00ff00ff00ff
}

// fourNumbers reads a word of digits as numbers of two digits.
func fourNumbers(word uint64) (a, b, c, d int) {
	word = pairsOf(word)
	return int(byte(word)), int(byte(word >> 16)), int(byte(word >> 32)), int(word >> 48)
}

// eightDigits reads a word of digits as one number.
func eightDigits(word uint64) int {
	word = pairsOf(word)
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int(uint32(word*10000 + word>>32))
}
