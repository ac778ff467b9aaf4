// Package rules turns log records into metrics that users declare in a YAML
// file. docs/rules.md is the reference for the format.
package rules

import (
	"apiserver_log_exporter/collector"
	"apiserver_log_exporter/parser"
)

// The values of collector.Custom.Type.
const (
	counter   = "counter"
	gauge     = "gauge"
	histogram = "histogram"
)

// Sink receives what the rules find. Its ints index Names and Metrics.
type Sink interface {
	// Matched is called once per record and matching rule, before either of
	// the other methods.
	Matched(rule int)
	// Failed reports a match whose value is missing, is no finite number or
	// duration, or is negative for a counter.
	Failed(rule int)
	// Observe adds to a counter, sets a gauge or observes in a histogram. The
	// labels are in the order of the metric's. They are untrusted views of the
	// log, valid only during the call.
	Observe(metric int, value float64, labels [][]byte)
}

// Set is a loaded rules file. Apply must not be called concurrently.
type Set struct {
	// UserNames applies to labels that are the user of an audit event.
	UserNames parser.UserNames

	rules  []rule
	names  []string
	labels [][]byte // Reused for every match.
}

type rule struct {
	collector.Custom
	match  match
	labels []operand // In the order of Custom.Labels.
	value  *operand  // Nil for a counter of records.
}

// Metrics returns the declared metrics, in the order of the file. Their labels are
// sorted, so that the order of those has no meaning. Buckets are finite and increasing.
func (s *Set) Metrics() []collector.Custom {
	metrics := make([]collector.Custom, len(s.rules))
	for i, r := range s.rules {
		metrics[i] = r.Custom
	}
	return metrics
}

// Names returns the names of the rules, which the caller must not change. A rule
// is named after its metric.
func (s *Set) Names() []string { return s.names }

// Apply tries every rule on a whole record.
func (s *Set) Apply(record *parser.Record, sink Sink) {
	for i := range s.rules {
		r := &s.rules[i]
		if !r.match.test(record) {
			continue
		}
		sink.Matched(i)
		value, ok := r.measure(record)
		if !ok {
			sink.Failed(i)
			continue
		}
		s.labels = s.labels[:0]
		for _, label := range r.labels {
			s.labels = append(s.labels, s.label(label, record, &r.match))
		}
		sink.Observe(i, value, s.labels)
	}
}

func (s *Set) label(o operand, record *parser.Record, m *match) []byte {
	text := o.text(record, m)
	if m.audit && o.origin == "field" && (o.name == userField || o.name == impersonatedField && len(text) > 0) {
		return s.UserNames.Label(text)
	}
	return text
}

func (r *rule) measure(record *parser.Record) (float64, bool) {
	if r.value == nil {
		return 1, true
	}
	value, ok := r.value.number(record, &r.match)
	return value, ok && (value >= 0 || r.Type != counter)
}
