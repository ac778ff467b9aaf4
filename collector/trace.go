package collector

import (
	"apiserver_log_exporter/collector/internal/series"
	"apiserver_log_exporter/parser"
)

const traces section = "Traces"

var lease = []series.Label{open("lease_namespace"), open("lease")}

var (
	traceDuration = traces.histogram("trace_duration_seconds",
		"Duration of top-level trace blocks, by name."+onlySlow, requestBuckets, open("trace"))
	stepDuration = traces.histogram("trace_step_duration_seconds",
		"Duration of trace steps as printed. Steps overlap, so they do not add up."+onlySlow, partBuckets, open("trace"), open("step"))
	requestDuration = traces.histogram("slow_request_duration_seconds",
		"Duration of API requests, without log streams. Exemplars carry the audit_id."+onlySlow, requestBuckets, verb, group, resource, open("subresource"))
	slowRequests = traces.counter("slow_requests_total",
		"API requests, by the client's user agent and the cause with the largest share of their time."+onlySlow, client, verb, group, resource, cause)
	causeSeconds = traces.counter("slow_request_cause_seconds_total",
		"Time of API requests, split so that the causes add up to it."+onlySlow, cause)
	leaseDuration = traces.histogram("lease_request_duration_seconds",
		"Duration of requests for one lease. Node leases share an empty lease label."+onlySlow, requestBuckets, lease...)
	leaseLastSlow = traces.gauge("lease_last_slow_request_timestamp_seconds",
		"Log time of the latest slow request for a lease.", lease...)
	leaseLastAtRisk = traces.gauge("lease_last_at_risk_timestamp_seconds",
		"Log time of the latest request for a lease that took 3 s or more, or timed out.", lease...)
	tracesVisible = traces.gauge("traces_visible",
		"1 if the server logs its slow requests, 0 if it is 1.31 or newer and has shown no sign of doing so. With several servers, 0 if that holds for any. Absent while the log has told neither.")
)

func (s *Source) trace(r *parser.Record, t *parser.Trace) {
	s.with(traceDuration, t.Name).Histogram.Observe(seconds(t.Duration))
	for i := range t.Items {
		if item := &t.Items[i]; !item.Span && item.Duration >= 0 {
			s.with(stepDuration, t.Name, item.Name).Histogram.Observe(seconds(item.Duration))
		}
	}
	if t.Request != nil {
		s.slowRequest(r, t)
	}
	s.etcdWait(r, t)
	s.webhookCalls(r, t)
}

func (s *Source) slowRequest(r *parser.Record, t *parser.Trace) {
	q, total := t.Request, seconds(t.Duration)
	s.count(slowRequests, q.Client, []byte(q.Verb), q.Group, q.Resource, []byte(q.Cause.String()))
	s.with(requestDuration, []byte(q.Verb), q.Group, q.Resource, q.Subresource).Histogram.ObserveRequest(total, t.AuditID, r.UnixNano)
	for cause, share := range &q.Shares {
		if share > 0 {
			s.tables[causeSeconds].At(causeKeys[cause]).Value += seconds(share)
		}
	}
	s.stampAt(r, lastEvent, slowRequestKey)
	if lease := q.Lease; lease != nil {
		key := series.KeyOf(lease.Namespace, lease.Name)
		s.tables[leaseDuration].At(key).Histogram.Observe(total)
		s.stampAt(r, leaseLastSlow, key)
		if t.Duration >= longWait {
			s.stampAt(r, leaseLastAtRisk, key)
		}
	}
}
