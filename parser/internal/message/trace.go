package message

import "apiserver_log_exporter/parser/internal/klog"

var traceKinds = []kind{
	{"Trace[", readTrace, anyComponent, "Status - true true; Trace Get 701ms | kubelet GET /nodes/ | unknown: unknown=701",
		"I0612 09:41:07.031250       1 trace.go:236] Trace[7]: \"Get\" url:/api/v1/nodes/n1,user-agent:kubelet/v1.20.4,client:192.0.2.7 (12-Jun-2031 09:41:06.330) (total time: 701ms):\nTrace[7]: [701ms] [701ms] END"},
}

func readTrace(r *Reader, _ []byte) bool {
	marker := klog.HeaderMarker(r.Entry.Message)
	if marker == 0 {
		return false
	}
	if r.Traces.Parse(&r.Emitter, marker) {
		if s := r.Lifecycle.Traced(); r.Traces.Emit(&r.Emitter, s.Minor, &s.Operations) {
			r.writer = runningAPIServer
		}
	}
	return true
}
